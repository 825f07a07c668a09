import { PARKED_UNTIL } from "../notes";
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

/** How many of the first `most` jobs are ready, and how long the oldest has been. */
export function readReady(engine: Engine, queue: string, most: number) {
  return queryRow<{ count: number; oldestSeconds: number | null }>(
    engine.session,
    `SELECT count(*)::int, extract(epoch FROM now() - min(start_after))::float8 AS "oldestSeconds"
     FROM (SELECT start_after FROM ${engine.jobTable} WHERE ${WAITING} AND start_after <= now() LIMIT $2) ready`,
    [queue, most],
  );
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
