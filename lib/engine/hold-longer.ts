import type { Db } from "@/lib/db/client";
import { queryOne, sql } from "@/lib/db/sql";
import { moveStarts, RELEASE_BATCH } from "./release-deferred";
import { engineTable } from "./schema";
import { type Stamp, waitsOn } from "./shed-stamps";

/**
 * A shed's tasks all start when their stamp comes, so that they do with Spillway down. This moves one
 * batch of them to a stamp about `seconds` away, which leaves time to release them gradually.
 */
export async function holdLonger(db: Db, queue: string, stamp: Stamp, seconds: number) {
  const waiting = sql`${engineTable("job")} job WHERE ${await waitsOn(db, [queue], [stamp])}`;
  // Its odd microseconds keep a stamp from being a time that a producer chose.
  const { at } = await queryOne<{ at: string | null }>(
    db,
    sql`
      WITH wanted AS (SELECT ${seconds}::float8 * interval '1 second' AS length),
      made_before AS (
        SELECT stamp FROM spillway.hold, wanted
        WHERE control_id = ${stamp.controlId}::uuid AND stamp > clock_timestamp() + length / 2
        ORDER BY stamp LIMIT 1
      ),
      made AS (
        INSERT INTO spillway.hold (stamp, control_id)
        SELECT date_trunc('milliseconds', clock_timestamp() + length) + interval '499 microseconds',
          ${stamp.controlId}::uuid
        FROM wanted WHERE NOT EXISTS (SELECT FROM made_before) AND EXISTS (SELECT FROM ${waiting})
        ON CONFLICT DO NOTHING RETURNING stamp
      )
      SELECT coalesce((TABLE made_before), (TABLE made))::text AS at`,
  );
  if (at === null) {
    return 0;
  }
  return moveStarts(
    db,
    sql`
      SELECT name, id, ${at}::text::timestamptz AS start_after FROM ${waiting}
      LIMIT ${RELEASE_BATCH} FOR UPDATE SKIP LOCKED`,
  );
}
