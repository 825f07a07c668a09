import { type Override, readOverrides } from "@/lib/cost/overrides";
import type { Db } from "@/lib/db/client";
import type { Task } from "@/lib/db/generated/client";
import { gaveWay } from "@/lib/db/give-way";
import { joinTransaction } from "@/lib/engine/client/session";
import { syncQueues } from "@/lib/engine/sync-queues";
import { readQueues } from "@/lib/policy/read-queues";
import { Changes } from "./changes";
import { foldEvent } from "./fold-event";
import { type LedgerEvent, readEvents } from "./ledger-event";
import {
  countReports,
  type Metering,
  readMetering,
  readReports,
  settleUsage,
} from "./reported-usage";
import { saveChanges } from "./save-changes";
import { ownIdOf, readTasksOf, taskIdOf } from "./task-identity";

const BATCH = 5000;

/** Folds one batch of the oldest events and usage. `stoppedAt` is the last event, if more may be waiting. */
export async function foldOldest(transaction: Db) {
  // Reports are read first, so that the start of each one's attempt is among the events.
  const reports = await readReports(transaction, BATCH);
  const events = await readEvents(transaction, { oldest: BATCH });
  // Events need not wait while pg-boss migrates or deletes a queue.
  await syncQueues(transaction).catch((error: unknown) => {
    if (!gaveWay(error)) {
      throw error;
    }
  });
  await foldBatch(transaction, events);

  const lastEvent = events[BATCH - 1];
  const due = reports.filter(({ at }) => !lastEvent || at <= lastEvent.at);
  await countReports(transaction, due);
  return { stoppedAt: lastEvent, isBehind: lastEvent !== undefined || due.length === BATCH };
}

/**
 * Folds events into the ledger and deletes them. Both happen in the caller's transaction, which
 * holds the ledger's lock, so each event counts exactly once whenever the process dies.
 */
export async function foldBatch(transaction: Db, events: LedgerEvent[]): Promise<void> {
  if (events.length === 0) {
    return;
  }
  await keepQueues(transaction, events);
  const stored = await readTasksOf(transaction, events);
  const queues = await readQueues(transaction);
  const waitTargets = new Map(queues.map((queue) => [queue.name, queue.waitTargetSeconds]));

  const ended = events.filter(({ state }) => state !== "scheduled" && state !== "running");
  const metered = await readMetering(transaction, ended.map(ownIdOf));
  const overrides = await readOverridesFor(transaction, events);
  await saveChanges(transaction, foldEvents(events, stored, waitTargets, metered, overrides));
  await settleUsage(transaction, [...metered.keys()]);
  const ids = events.map((event) => event.id);
  await transaction.$executeRaw`DELETE FROM spillway.event WHERE id = ANY(${ids}::bigint[])`;
}

/** What `events` do to a ledger that holds the `stored` tasks. */
export function foldEvents(
  events: LedgerEvent[],
  stored: Map<string, Task>,
  waitTargets: Map<string, number>,
  metered = new Map<string, Metering>(),
  overrides: Override[] = [],
): Changes {
  const changes = new Changes();
  const find = (id: string) => changes.tasks.get(id) ?? stored.get(id);
  for (const event of events) {
    const id = taskIdOf(event, find);
    const waitTargetSeconds = waitTargets.get(event.queue) ?? Infinity;
    foldEvent(event, {
      id,
      known: find(id),
      waitTargetSeconds,
      changes,
      metering: metered.get(id),
      overrides,
    });
  }
  return changes;
}

/** Events may have waited through a change of price, and each is priced as of its own time. */
async function readOverridesFor(db: Db, events: LedgerEvent[]): Promise<Override[]> {
  const starts = events.flatMap(({ result, startedAt, at }) =>
    result?.model ? (startedAt ?? at).getTime() : [],
  );
  return starts.length === 0
    ? []
    : readOverrides(joinTransaction(db), new Date(Math.min(...starts)));
}

/** A queue may have come and gone since the last look. Without a row, no page would find its tasks. */
async function keepQueues(db: Db, events: LedgerEvent[]) {
  const names = [...new Set(events.map(({ queue }) => queue))];
  await db.queue.createMany({
    data: names.map((name) => ({ name, inEngine: false })),
    skipDuplicates: true,
  });
}
