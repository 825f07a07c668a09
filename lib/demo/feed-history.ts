import type { PgBoss } from "pg-boss";
import { drain } from "@/lib/core/loop";
import { addSeconds, HOUR, MINUTE } from "@/lib/core/time";
import type { Database } from "@/lib/db/client";
import { collect } from "@/lib/ledger/collect";
import { sweepPage } from "@/lib/ledger/sweep";
import { PastTraffic } from "./past-traffic";
import { DEMO_QUEUES } from "./scenario";

const HISTORY_SECONDS = 3 * HOUR;

/**
 * Feeds the hours before `startedAt` through the real collector, then sends what is still
 * unfinished to pg-boss under the same ids, so that live workers carry on where history stops.
 */
export async function feedHistory(
  database: Database,
  boss: PgBoss,
  startedAt: Date,
  signal: AbortSignal,
) {
  // Depth is sampled only after the backfill, which on an empty engine is two pages.
  await drain(() => sweepPage(database));
  await database.ledger.updateMany({
    data: { watchedSince: addSeconds(startedAt, -HISTORY_SECONDS) },
  });

  const queues = DEMO_QUEUES.map((queue) => new PastTraffic(queue, startedAt, -HISTORY_SECONDS));
  const present = () => Math.floor((Date.now() - startedAt.getTime()) / 1000);
  let second = -HISTORY_SECONDS;
  while (second < present() - 1 && !signal.aborted) {
    second = Math.min(present(), second + strideAt(second));
    const events = queues.flatMap((queue) => queue.eventsUntil(second));
    await database.event.createMany({ data: events });
    await drain(() => collect(database, addSeconds(startedAt, second)));
  }

  for (const traffic of queues) {
    const tasks = traffic.unfinished();
    if (tasks.length > 0) {
      await boss.insert(traffic.queue.name, tasks);
    }
  }
}

/** One tick of the collector for each bucket of the finest chart that reaches back this far. */
function strideAt(second: number): number {
  if (second < -HOUR - 6 * MINUTE) {
    return 2.5 * MINUTE;
  }
  return second < -17 * MINUTE ? MINUTE : 15;
}
