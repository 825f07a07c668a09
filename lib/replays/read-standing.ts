import { secondsBetween } from "@/lib/core/time";
import type { Db } from "@/lib/db/client";
import type { Replay as StoredReplay } from "@/lib/db/generated/client";
import { databaseNow, queryOne, sql } from "@/lib/db/sql";
import type { Standing } from "./plan-step";
import { JUDGED } from "./replay.contract";

type Counts = Pick<Standing, "pending" | "unfinished" | "inLine" | "canaries" | "latest">;

/**
 * SQL that is true for the `task` of a started member that no worker has. It is still dead until the
 * collector has seen it start. One that its handler has parked has had its turn.
 */
const IS_IN_LINE = sql`task.state NOT IN ('running', 'needs_action') AND task.carried_run = 0`;

export async function readStanding(
  db: Db,
  replay: StoredReplay,
  heldQueues: string[],
): Promise<Standing> {
  const counts = await queryOne<Counts>(
    db,
    sql`
      WITH members AS NOT MATERIALIZED (
        SELECT * FROM spillway.replay_member WHERE replay_id = ${replay.id}::uuid
      ),
      latest AS (
        SELECT state FROM members
        WHERE state IN ('completed', 'failed') AND round = ${replay.round} AND NOT is_canary
        -- Of those that were seen to end together, the failures count as the latest.
        ORDER BY ended_at DESC, state DESC LIMIT ${JUDGED}
      )
      SELECT count(*) FILTER (WHERE state = 'pending')::int AS pending,
        count(*) FILTER (WHERE state = 'started')::int AS unfinished,
        (
          SELECT count(*)::int FROM members JOIN spillway.task ON task.id = task_id
          WHERE members.state = 'started' AND members.queue <> ALL(${heldQueues}::text[]) AND ${IS_IN_LINE}
        ) AS "inLine",
        json_build_object(
          'unfinished', count(*) FILTER (WHERE is_judged AND state = 'started'),
          'completed', count(*) FILTER (WHERE is_judged AND state = 'completed'),
          'failed', count(*) FILTER (WHERE is_judged AND state = 'failed'),
          'diverted', count(*) FILTER (WHERE is_judged AND state = 'diverted')
        ) AS canaries,
        (
          SELECT json_build_object('ended', count(*), 'failed', count(*) FILTER (WHERE state = 'failed'))
          FROM latest
        ) AS latest
      FROM members, LATERAL (SELECT is_canary AND round = ${replay.round} AS is_judged) canary`,
  );
  const now = await databaseNow(db);
  return {
    ...replay,
    ...counts,
    state: replay.state === "canary" ? "canary" : "running",
    now: now.getTime() / 1000,
    stillSeconds: secondsBetween(replay.movedAt, now),
  };
}
