import type { Db } from "@/lib/db/client";
import { empty, queryOne, raw, sql, type Sql } from "@/lib/db/sql";
import { bindsQueue, OVERFLOW_STAMP } from "./controls-in-force";
import { engineName } from "./schema";

/** A start time that marks tasks as deferred. */
export interface Stamp {
  /** Text, because a Date would lose the microseconds that tell stamps apart. */
  at: string;
  controlId: string | null;
  hasEnded: boolean;
  /** Until its tasks can start by themselves. */
  secondsLeft: number;
}

/** SQL for every stamp, with the shed that it belongs to. The door's belongs to none. */
export const ALL_STAMPS = raw(`(
  SELECT stamp, id, created_at, ended_at FROM spillway.control WHERE stamp IS NOT NULL
  UNION ALL
  SELECT hold.stamp, id, created_at, ended_at FROM spillway.hold JOIN spillway.control ON id = control_id
  UNION ALL
  SELECT '${OVERFLOW_STAMP}', NULL, NULL, 'infinity'
)`);

/** The stamps that a queue's tasks may have. A shed that ended before they were sent has none of them. */
export function readStamps(db: Db, queue: string) {
  return queryOne<{ stamps: Stamp[]; deferred: number; isShed: boolean }>(
    db,
    sql`
      SELECT
        (SELECT json_agg(json_build_object(
           'at', stamp, 'controlId', id, 'hasEnded', ended_at IS NOT NULL,
           'secondsLeft', extract(epoch FROM stamp - clock_timestamp())))
         FROM ${ALL_STAMPS} known
         WHERE ended_at IS NULL OR ended_at >= least(now(), (
           SELECT min(at) FROM spillway.task WHERE state = 'deferred' AND queue = asked.name
         )) - interval '1 minute') AS stamps,
        coalesce((SELECT count FROM spillway.task_count WHERE state = 'deferred' AND queue = asked.name), 0)
          AS deferred,
        EXISTS (SELECT FROM spillway.control WHERE kind = 'shed' AND ${raw(bindsQueue("asked.name"))})
          AS "isShed"
      FROM (SELECT ${queue}::text AS name) asked`,
  );
}

/**
 * SQL that is true for a `job` of `queues` that waits on one of `stamps`. No such job is blocked, but
 * where pg-boss has that column, its indexes serve only a query that says so.
 */
export async function waitsOn(db: Db, queues: string[], stamps: Pick<Stamp, "at">[]): Promise<Sql> {
  const { canBlock } = await queryOne<{ canBlock: boolean }>(
    db,
    sql`
      SELECT EXISTS (
        SELECT FROM pg_attribute WHERE attrelid = ${engineName("job")}::regclass AND attname = 'blocked'
      ) AS "canBlock"`,
  );
  return sql`
    job.name = ANY(${queues}::text[]) AND job.state = 'created' ${canBlock ? sql`AND NOT job.blocked` : empty}
    AND job.start_after = ANY(${stamps.map(({ at }) => at)}::timestamptz[])`;
}
