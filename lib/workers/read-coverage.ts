import { binds } from "@/lib/controls/binds.contract";
import { controlOf, MOST_CONTROLS, readControls } from "@/lib/controls/read-controls";
import { addSeconds, MINUTE, secondsBetween } from "@/lib/core/time";
import type { Db } from "@/lib/db/client";
import { databaseNow } from "@/lib/db/sql";
import { readLedger } from "@/lib/ledger/with-ledger";
import { sizeOf } from "@/lib/metrics/histogram";
import { emptyBacklog, readBacklogs } from "@/lib/metrics/read-backlogs";
import { readTallies } from "@/lib/metrics/read-window";
import { WINDOWS } from "@/lib/metrics/windows.contract";
import type { KnownQueue } from "@/lib/policy/read-queues";
import { judgeCoverage } from "./judge-coverage";
import type { KnownWorkers } from "./known-workers";
import { COVERAGES, type QueueCoverage } from "./worker.contract";

/** Further back than any start or any end of a pause can change a judgement. */
const LOOK_BACK_SECONDS = 2 * MINUTE;

/** Who works each queue, worst first. Ages are at the ledger's time, so a slow collector raises no alarm. */
export async function readCoverage(
  db: Db,
  queues: KnownQueue[],
  known: KnownWorkers,
): Promise<QueueCoverage[]> {
  const ledger = await readLedger(db);
  const asOf = ledger.asOf ?? (await databaseNow(db));
  const from = addSeconds(asOf, -LOOK_BACK_SECONDS);
  const sinceLatest = (...moments: (Date | null | undefined)[]) =>
    Math.min(...moments.map((moment) => (moment ? secondsBetween(moment, asOf) : Infinity)));

  const crews = await readCrews(db, known);
  const backlogs = await readBacklogs(db);
  const pauses = (await readControls(db)).filter(({ kind }) => kind === "pause");
  const endedPauses = await readEndedPauses(db, from);
  const tallies = await readTallies(
    db,
    { from, asOf, step: WINDOWS["15m"].step },
    queues.map(({ name }) => name).filter((name) => !crews.get(name)?.workers),
  );

  const judged = queues.map((queue) => {
    const { counts, oldestReadyAt, newestRunningAt } = backlogs.get(queue.name) ?? emptyBacklog();
    const { ready, running } = counts;
    const { departedAt, lostSlots, ...live } = crews.get(queue.name) ?? NO_CREW;
    const lastStarts = tallies.get(queue.name)?.findLast(({ wait }) => sizeOf(wait) > 0);
    const resumedAt = endedPauses.filter((pause) => binds(pause, queue)).map(({ at }) => at);
    const coverage = judgeCoverage({
      liveWorkers: live.workers,
      paused: queue.pausedInEngine || pauses.some((pause) => binds(pause, queue)),
      ready,
      running,
      offeredSeconds: sinceLatest(oldestReadyAt, ledger.watchedSince, ...resumedAt),
      sinceLastStart: sinceLatest(newestRunningAt, lastStarts?.bucket),
      sinceDeparture: sinceLatest(departedAt),
      lostSlots,
      seesPlainWorkers: known.seesPlainWorkers,
    });
    const oldestReadySeconds = oldestReadyAt ? sinceLatest(oldestReadyAt) : 0;
    return { name: queue.name, coverage, ready, running, oldestReadySeconds, ...live };
  });
  return judged.sort(
    (one, other) => COVERAGES.indexOf(one.coverage) - COVERAGES.indexOf(other.coverage),
  );
}

interface Crew {
  workers: number;
  slots: number;
  busy: number;
  departedAt: Date | null;
  lostSlots: number;
}

const NO_CREW: Crew = { workers: 0, slots: 0, busy: 0, departedAt: null, lostSlots: 0 };

async function readCrews(db: Db, known: KnownWorkers): Promise<Map<string, Crew>> {
  const rows = await db.$queryRaw<(Crew & { queue: string })[]>`
    SELECT queue,
      count(*) FILTER (WHERE alive)::int AS workers,
      coalesce(sum(slots) FILTER (WHERE alive), 0)::float8 AS slots,
      coalesce(sum(busy) FILTER (WHERE alive), 0)::float8 AS busy,
      max(alive_until) FILTER (WHERE NOT alive) AS "departedAt",
      coalesce(sum(slots) FILTER (WHERE NOT alive AND NOT stopped), 0)::float8 AS "lostSlots"
    FROM (${known.rows}) known GROUP BY queue`;
  return new Map(rows.map(({ queue, ...crew }) => [queue, crew]));
}

async function readEndedPauses(db: Db, from: Date) {
  const pauses = await db.control.findMany({
    where: {
      kind: "pause",
      OR: [{ endedAt: { gte: from } }, { endedAt: null, expiresAt: { gte: from } }],
    },
    orderBy: { endedAt: "desc" },
    take: 2 * MOST_CONTROLS,
  });
  return pauses.map((pause) => ({ ...controlOf(pause), at: pause.endedAt ?? pause.expiresAt }));
}
