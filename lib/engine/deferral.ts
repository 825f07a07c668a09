import { addSeconds, HOUR } from "@/lib/core/time";

/**
 * A task is deferred by moving its start 6,800 years on. So the job itself says that it is deferred
 * and when it was due, and pg-boss's own index lists a queue's deferred tasks in that order. The year
 * stays under 9999, which is the last that many clients can read.
 */
const OFFSET_HOURS = 59_607_576;
const EARLIEST_DUE = new Date("2020-01-01Z");
const LATEST_DUE = new Date("2200-01-01Z");
const EARLIEST_DEFERRED = addSeconds(EARLIEST_DUE, OFFSET_HOURS * HOUR);
const LATEST_DEFERRED = addSeconds(LATEST_DUE, OFFSET_HOURS * HOUR);

/** The start time with which the SDK and the HTTP API ask the gate to defer a task. */
export const OVERFLOW_STAMP = "2997-01-01T00:00:00.001Z";

/** In hours, because the length of a day or a year depends on the session's time zone. */
export const DEFERRAL = `interval '${OFFSET_HOURS} hours'`;
export const FIRST_DEFERRED_START = `'${EARLIEST_DEFERRED.toISOString()}'::timestamptz`;

/** SQL that is true for the start time of a deferred task, which was due before `dueBefore`. */
export function isDeferred(start: string, dueBefore?: string): string {
  const end = dueBefore ? `${dueBefore} + ${DEFERRAL}` : `'${LATEST_DEFERRED.toISOString()}'`;
  return `(${start} >= ${FIRST_DEFERRED_START} AND ${start} < ${end})`;
}

/** SQL that is false for a start that is too far off to be deferred, or to need it. */
export function canDefer(start: string): string {
  return `${start} < '${LATEST_DUE.toISOString()}'`;
}

/** SQL for when a job is due, whether or not it is deferred. */
export function dueTime(start: string): string {
  return `CASE WHEN ${isDeferred(start)} THEN ${start} - ${DEFERRAL} ELSE ${start} END`;
}

/** SQL for the `keep_until` that leaves `job` as long to wait after `start` as it has after its own. */
export function keptFrom(job: string, start: string): string {
  return `(${job}.keep_until AT TIME ZONE 'UTC' + (${start} - ${job}.start_after)) AT TIME ZONE 'UTC'`;
}

/** `dueTime`, for a time that has been read. */
export function dueTimeOf(start: Date): Date {
  const isMoved = start >= EARLIEST_DEFERRED && start < LATEST_DEFERRED;
  return isMoved ? addSeconds(start, -OFFSET_HOURS * HOUR) : start;
}
