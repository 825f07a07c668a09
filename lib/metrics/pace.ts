import { addSeconds, bucketOf, DAY, later, MINUTE, secondsBetween } from "@/lib/core/time";
import type { Db } from "@/lib/db/client";
import { windowFigures } from "./figures";
import { percentile, sizeOf } from "./histogram";
import { readTallies, spanOf } from "./read-window";
import { type BucketTally, sumOf, type Tally } from "./tally";
import { WINDOWS } from "./windows.contract";

/** How a queue is moving just now, whatever window is on screen. */
export interface Pace {
  arrivedPerSecond: number;
  finishedPerSecond: number;
  attempts: number;
  failures: number;
  retries: number;
  completed: number;
  runP50: number | null;
  /** Over the last day, to judge the present by. */
  usualRunP50: number | null;
  usualRunP95: number | null;
  /** Since an attempt last started or ended. Infinite if none has in fifteen minutes. */
  quietSeconds: number;
}

const { step: STEP, seconds: LONGEST } = WINDOWS["15m"];

export async function readPaces(db: Db, queues: string[], asOf: Date) {
  const recent = await readTallies(db, spanOf("15m", asOf), queues);
  const { step } = WINDOWS["30d"];
  const lastDay = { asOf, step, from: bucketOf(addSeconds(asOf, -DAY), step) };
  const usual = await readTallies(db, lastDay, queues);
  return (queue: string) => paceOf(recent.get(queue) ?? [], sumOf(usual.get(queue) ?? []), asOf);
}

/** Rates are taken over a minute, or over three usual runs where tasks are slower than that. */
export function paceOf(buckets: BucketTally[], usual: Tally, asOf: Date): Pace {
  const usualRunP50 = percentile(usual.run, 50);
  const reach = Math.min(LONGEST, Math.max(MINUTE, 3 * (usualRunP50 ?? 0)));
  const edge = bucketOf(addSeconds(asOf, -reach), STEP);
  // A queue that has only just begun has no earlier seconds to spread its tasks over.
  const from = later(edge, buckets[0]?.bucket ?? edge);
  const seconds = Math.max(STEP, secondsBetween(from, asOf));
  const now = windowFigures(sumOf(buckets.filter(({ bucket }) => bucket >= from)));
  const lastBusy = buckets.findLast((tally) => tally.attempts > 0 || sizeOf(tally.wait) > 0);

  return {
    arrivedPerSecond: now.arrived / seconds,
    finishedPerSecond: now.finished / seconds,
    attempts: now.attempts,
    failures: now.failures,
    retries: now.retries,
    completed: now.completed,
    runP50: now.run.p50,
    usualRunP50,
    usualRunP95: percentile(usual.run, 95),
    quietSeconds: lastBusy ? secondsBetween(addSeconds(lastBusy.bucket, STEP), asOf) : Infinity,
  };
}
