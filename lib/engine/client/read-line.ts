import { bindsQueue } from "../controls-in-force";
import { isDeferred } from "../deferral";
import { HOLDS_PLACE } from "../gates/holds-place";
import { PARKED_UNTIL } from "../notes";
import { URGENT_PRIORITY } from "../urgent";
import type { Engine } from "./engine";
import { queryRow, type Session } from "./session";

/** What a worker must know of its queue at this instant, for which the ledger is a moment too slow. */

const WAITING = "name = $1 AND state < 'active' AND NOT blocked";

/**
 * The seconds until the first job that comes due after `since`: negative if one already has. Given
 * the last answer's `now`, it misses no job, and reports none twice that cannot be fetched.
 */
export function readNextDue(engine: Engine, queue: string, since: string | null) {
  return queryRow<{ seconds: number | null; now: string }>(
    engine.session,
    `SELECT extract(epoch FROM min(start_after) - clock_timestamp())::float8 AS seconds, now()::text
     FROM ${engine.jobTable}
     WHERE ${WAITING} AND start_after > coalesce($2, now() - interval '1 second')`,
    [queue, since],
  );
}

/** How many of the first `most` jobs could start, and how long the oldest has been ready. */
export function readReady(engine: Engine, session: Session, queue: string, most: number) {
  return queryRow<{ count: number; urgent: number; oldestSeconds: number | null }>(
    session,
    `SELECT count(*)::int, count(*) FILTER (WHERE priority >= ${URGENT_PRIORITY})::int AS urgent,
       extract(epoch FROM now() - min(start_after))::float8 AS "oldestSeconds"
     FROM (
       SELECT start_after, priority FROM ${engine.jobTable}
       WHERE ${WAITING} AND start_after <= now()
         AND NOT EXISTS (SELECT FROM spillway.control WHERE kind = 'pause' AND ${bindsQueue("$1")})
       ORDER BY priority DESC, created_on LIMIT $2
     ) ready`,
    [queue, most],
  );
}

export async function countRunning(engine: Engine, session: Session, queues: string[]) {
  const rows = await session.query<{ name: string; count: number }>(
    `SELECT name, count(*)::int FROM ${engine.jobTable} job
     WHERE name = ANY($1) AND ${HOLDS_PLACE} GROUP BY name`,
    [queues],
  );
  return new Map(rows.map(({ name, count }) => [name, count]));
}

/** Those of the tasks that are deferred. Only the gate knows which of them wait behind their key. */
export async function deferredAmong(
  engine: Engine,
  session: Session,
  queue: string,
  ids: string[],
) {
  const rows = await session.query<{ id: string }>(
    `SELECT id::text FROM ${engine.jobTable}
     WHERE name = $1 AND id = ANY($2::uuid[]) AND ${isDeferred("start_after", "clock_timestamp()")}`,
    [queue, ids],
  );
  return rows.map(({ id }) => id);
}

/** SQL that is true while the run named by `queue`, `engine_id` and `run_started_at` of `row` holds its job. */
export function isRunAlive(jobTable: string, row: string): string {
  return `coalesce((
    SELECT state = 'active' AND date_trunc('milliseconds', started_on) = ${row}.run_started_at
    FROM ${jobTable} WHERE name = ${row}.queue AND id = ${row}.engine_id), false)`;
}

/** SQL for the ids of the running jobs of the queue that `queue` names. */
export function runningIn(engine: Engine, queue: string): string {
  return `SELECT id FROM ${engine.jobTable} WHERE name = ${queue} AND state = 'active'`;
}

/** SQL for the output of a completed task, as JSON text. */
export function outputOf(engine: Engine, queue: string, id: string): string {
  return `(SELECT coalesce(output::text, 'null') FROM ${engine.jobTable}
    WHERE name = ${queue} AND id = ${id} AND state = 'completed')`;
}

export type Standing = "waiting" | "held" | "running" | "ended";

/** Locks a job and says where it stands. One that is `held` waits for a person or for other jobs. */
export async function lockJob(engine: Engine, session: Session, queue: string, id: string) {
  const [found] = await session.query<{ standing: Standing }>(
    `SELECT CASE
       WHEN state > 'active' THEN 'ended'
       WHEN state = 'active' THEN 'running'
       WHEN blocked OR start_after = '${PARKED_UNTIL}' THEN 'held'
       ELSE 'waiting'
     END AS standing
     FROM ${engine.jobTable} WHERE name = $1 AND id = $2 FOR UPDATE`,
    [queue, id],
  );
  return found?.standing ?? "ended";
}
