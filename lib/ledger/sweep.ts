import { addSeconds, DAY, later, MINUTE, secondsBetween } from "@/lib/core/time";
import { settings } from "@/lib/core/settings";
import type { Database, Db } from "@/lib/db/client";
import { type Ledger, Prisma } from "@/lib/db/generated/client";
import { databaseNow, limitLockWait } from "@/lib/db/sql";
import {
  type BlockKey,
  estimateJobs,
  findChanged,
  findChangedInBlocks,
  findVanished,
  type JobKey,
  type TaskKey,
} from "@/lib/engine/find-differences";
import { readSignals } from "@/lib/engine/signals";
import { foldBatch, foldOldest } from "./fold-batch";
import { readEvents } from "./ledger-event";
import { readLedger, withLedger } from "./with-ledger";

export type Sweep = {
  startedAt: string;
  checked: number;
  estimate: number;
  /** The backfill has read the jobs in bulk, and goes through them again for any that it missed. */
  isRechecking?: boolean;
} & (
  | { phase: "blocks"; after: BlockKey | null }
  | { phase: "tasks"; after: TaskKey | null }
  | { phase: "engine"; after: JobKey | null }
);

/** Sweeps that nothing asked for take at most a twentieth of the time. */
const REST_PER_SECOND_SWEPT = 19;
const SHORTEST_REST_SECONDS = MINUTE / 2;

/**
 * One page of the reconciler's sweep, which compares the whole ledger with the engine and repairs
 * it. The first sweep is the backfill. Returns true while a sweep is under way.
 */
export async function sweepPage(database: Database): Promise<boolean> {
  // It is seldom due, and finding that out need not keep the collector from the lock.
  if (!(await isDue(database, await readLedger(database)))) {
    return false;
  }
  return withLedger(database, async (transaction, ledger) => {
    if (!(await isDue(transaction, ledger))) {
      return false;
    }
    await limitLockWait(transaction, 1000);
    const now = await databaseNow(transaction);
    const sweep = (ledger.sweep as Sweep | null) ?? (await begin(transaction, ledger, now));

    // A page passes over jobs that have an event waiting, and would miss what was lost after it.
    const { isBehind } = await foldOldest(transaction);
    const next = isBehind
      ? sweep
      : await repairPage(transaction, sweep, retainedSince(ledger, now));
    const took = secondsBetween(new Date(sweep.startedAt), now);
    await transaction.ledger.updateMany({
      data: next
        ? { sweep: next }
        : {
            sweep: Prisma.DbNull,
            backfilledAt: ledger.backfilledAt ?? now,
            nextSweepAt: addSeconds(
              now,
              Math.max(SHORTEST_REST_SECONDS, took * REST_PER_SECOND_SWEPT),
            ),
          },
    });
    return next !== null;
  });
}

/** Tasks that finished before this are not kept. It never moves back, or they would count twice. */
export function retainedSince(ledger: Ledger, now: Date): Date {
  const wanted = addSeconds(now, -settings().SPILLWAY_KEEP_DAYS * DAY);
  return later(wanted, ledger.retainedSince ?? wanted);
}

async function isDue(db: Db, ledger: Ledger): Promise<boolean> {
  return (
    ledger.attached &&
    (ledger.sweep !== null ||
      ledger.nextSweepAt === null ||
      ledger.nextSweepAt <= (await databaseNow(db)) ||
      ledger.sweepSignal !== (await readSignals(db)).sweepsWanted)
  );
}

async function begin(db: Db, ledger: Ledger, now: Date): Promise<Sweep> {
  const { sweepsWanted } = await readSignals(db);
  await db.ledger.updateMany({ data: { sweepSignal: sweepsWanted } });
  const estimate = await estimateJobs(db);
  const phase = ledger.backfilledAt ? "tasks" : "blocks";
  return { phase, after: null, startedAt: now.toISOString(), checked: 0, estimate };
}

/** Returns where to go on from, or null at the end. */
async function repairPage(db: Db, sweep: Sweep, since: Date): Promise<Sweep | null> {
  const repair = async (ids: bigint[]) => foldBatch(db, await readEvents(db, { ids }));

  if (sweep.phase === "blocks") {
    const { eventIds, last, size } = await findChangedInBlocks(db, sweep.after, since);
    await repair(eventIds);
    return last
      ? { ...sweep, after: last, checked: sweep.checked + size }
      : { ...sweep, phase: "tasks", after: null, checked: 0, isRechecking: sweep.checked > 0 };
  }
  if (sweep.phase === "tasks") {
    const { eventIds, last } = await findVanished(db, sweep.after);
    await repair(eventIds);
    return last ? { ...sweep, after: last } : { ...sweep, phase: "engine", after: null };
  }
  const { eventIds, last, size } = await findChanged(db, sweep.after, since);
  await repair(eventIds);
  return last && { ...sweep, after: last, checked: sweep.checked + size };
}
