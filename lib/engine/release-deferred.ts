import type { Db } from "@/lib/db/client";
import { raw } from "@/lib/db/sql";
import { bindsQueue } from "./controls-in-force";
import { engineTable } from "./schema";
import { wakeWorkers } from "./wake-workers";

const BATCH = 2000;

/**
 * Frees one batch of the tasks in `queues` that a shed, now ended, deferred. A task that came in
 * while another shed was also on, which still is, passes to that shed instead.
 * Returns true if there may be more.
 */
export async function releaseDeferred(db: Db, queues: string[]): Promise<boolean> {
  // `created_on` is when the producer's transaction began, which can be before the shed it then met.
  const released = await db.$queryRaw<{ name: string }[]>`
    WITH held AS (
      SELECT name, id, created_on, start_after FROM ${engineTable("job")}
      WHERE name = ANY(${queues}::text[]) AND state = 'created' AND start_after = ANY(ARRAY(
        SELECT stamp FROM spillway.control WHERE ended_at IS NOT NULL AND stamp IS NOT NULL))
      LIMIT ${BATCH}
      FOR UPDATE SKIP LOCKED
    ),
    freed AS (
      SELECT name, id, coalesce(
        (SELECT max(stamp) FROM spillway.control
         WHERE ${raw(bindsQueue("held.name"))} AND created_at <= greatest(
           held.created_on, (SELECT created_at FROM spillway.control WHERE stamp = held.start_after))),
        least(now(), date_trunc('milliseconds', start_after))
      ) AS start_after
      FROM held
    )
    UPDATE ${engineTable("job")} job
    SET start_after = freed.start_after,
      keep_until = freed.start_after + (job.keep_until - job.start_after)
    FROM freed WHERE job.name = freed.name AND job.id = freed.id
    RETURNING job.name`;

  if (released.length > 0) {
    await wakeWorkers(db, [...new Set(released.map(({ name }) => name))]);
  }
  return released.length === BATCH;
}
