import type { Db } from "@/lib/db/client";
import { raw, sql, type Sql } from "@/lib/db/sql";
import { bindsQueue } from "./controls-in-force";
import { engineTable } from "./schema";
import { ALL_STAMPS, type Stamp, waitsOn } from "./shed-stamps";
import { wakeWorkers } from "./wake-workers";

export const RELEASE_BATCH = 2000;

type Stamps = Pick<Stamp, "at">[];

/** Frees one batch of all that ended sheds hold, at no pace. Returns true if there may be more. */
export async function releaseDeferred(db: Db, queues: string[]): Promise<boolean> {
  const stamps = await db.$queryRaw<Stamps>`
    SELECT stamp::text AS at FROM ${ALL_STAMPS} known WHERE ended_at IS NOT NULL`;
  return (await freeBatch(db, queues, stamps)) === RELEASE_BATCH;
}

/** Makes one batch of the tasks on `stamps` ready, and returns how many. */
export async function freeBatch(db: Db, queues: string[], stamps: Stamps): Promise<number> {
  return stamps.length === 0 ? 0 : free(db, queues, await waitsOn(db, queues, stamps));
}

/** Makes the `most` oldest tasks on `stamps` ready, up to a batch, and returns how many. */
export async function freeOldest(db: Db, queue: string, stamps: Stamps, most: number) {
  if (most <= 0) {
    return 0;
  }
  const waits = await waitsOn(db, [queue], stamps);
  // Chosen apart from being locked: under FOR UPDATE, PostgreSQL sorts every row rather than the first few.
  const oldest = sql`
    SELECT id FROM ${engineTable("job")} job WHERE ${waits}
    ORDER BY created_on, id LIMIT ${Math.min(most, RELEASE_BATCH)}`;
  return free(db, [queue], sql`${waits} AND id = ANY(ARRAY(${oldest}))`);
}

async function free(db: Db, queues: string[], chosen: Sql): Promise<number> {
  const freed = await moveStarts(
    db,
    sql`
      SELECT name, id, least(now(), date_trunc('milliseconds', start_after)) AS start_after
      FROM ${engineTable("job")} job WHERE ${chosen}
      LIMIT ${RELEASE_BATCH} FOR UPDATE SKIP LOCKED`,
  );
  if (freed > 0) {
    await wakeWorkers(db, queues);
  }
  return freed;
}

/**
 * A task that came in while another shed was also on, which still is, passes to that shed. Passes
 * one batch, and returns how many.
 *
 * `created_on` is when the producer's transaction began, which can be before the shed it then met.
 */
export async function passOn(db: Db, queue: string, ended: Stamp[]): Promise<number> {
  return moveStarts(
    db,
    sql`
      WITH still_on AS MATERIALIZED (
        SELECT stamp, created_at FROM spillway.control, (SELECT ${queue}::text AS name) asked
        WHERE kind = 'shed' AND ${raw(bindsQueue("asked.name"))}
      ),
      passing AS (
        SELECT name, id, created_on, start_after FROM ${engineTable("job")} job
        WHERE ${await waitsOn(db, [queue], ended)} AND (
          created_on >= (SELECT min(created_at) FROM still_on) OR start_after = ANY(ARRAY(
            SELECT stamp FROM ${ALL_STAMPS} known WHERE created_at >= (SELECT min(created_at) FROM still_on))))
        LIMIT ${RELEASE_BATCH}
        FOR UPDATE SKIP LOCKED
      )
      SELECT name, id, (
        SELECT max(stamp) FROM still_on WHERE created_at <= greatest(
          passing.created_on, (SELECT max(created_at) FROM ${ALL_STAMPS} known WHERE stamp = passing.start_after))
      ) AS start_after
      FROM passing`,
  );
}

/** Gives each job in `moves` its new `start_after`, and as long to wait after that as it had. */
export function moveStarts(db: Db, moves: Sql): Promise<number> {
  return db.$executeRaw`
    WITH moved AS MATERIALIZED (${moves})
    UPDATE ${engineTable("job")} job
    SET start_after = moved.start_after,
      keep_until = moved.start_after + (job.keep_until - job.start_after)
    FROM moved WHERE job.name = moved.name AND job.id = moved.id`;
}
