import type { Db } from "@/lib/db/client";
import type { Task } from "@/lib/db/generated/client";
import { queryOne, sql } from "@/lib/db/sql";
import type { Situation } from "@/lib/metrics/judge";
import { readSituations } from "@/lib/metrics/read-situations";
import { readAsOf } from "@/lib/metrics/read-window";
import { queuesInScope } from "@/lib/policy/queues-in-scope";

const MOST_COUNTED = 10_000;

export interface PlaceInLine {
  situation: Situation;
  /** Ready tasks that a worker would take first. A priority is known only from a task's intake. */
  ahead: number;
  /** There are more than were counted. */
  aheadIsCapped: boolean;
}

export async function readPlaceInLine(db: Db, task: Task): Promise<PlaceInLine | undefined> {
  const [found] = await readSituations(
    db,
    await queuesInScope(db, { queue: task.queue }),
    await readAsOf(db),
  );
  return found && { situation: found.situation, ...(await countAhead(db, task)) };
}

/**
 * pg-boss takes the highest priority first, and then the first sent. Urgent tasks do not stay long,
 * so of a line too long to read, those that matter are the newest and those just before this one.
 */
async function countAhead(db: Db, task: Task) {
  const intake = await db.intake.findUnique({ where: { taskId: task.id } });
  const line = sql`
    SELECT id, at, engine_id, engine_created_at FROM spillway.task
    WHERE state = 'ready' AND queue = ${task.queue}`;
  const place = sql`(${task.at}, ${task.id}::uuid)`;
  return queryOne<Omit<PlaceInLine, "situation">>(
    db,
    sql`
      WITH earlier AS (${line} AND (at, id) < ${place} ORDER BY at DESC, id DESC LIMIT ${MOST_COUNTED}),
      later AS (${line} AND (at, id) > ${place} ORDER BY at DESC, id DESC LIMIT ${MOST_COUNTED}),
      others AS (
        SELECT *, row_number() OVER (ORDER BY at DESC, id DESC) AS distance FROM earlier
        UNION ALL
        SELECT *, 0 FROM later
      ),
      ahead AS (
        SELECT distance FROM others
        WHERE (
          -coalesce((SELECT priority FROM spillway.intake WHERE task_id = others.id), 0)::bigint,
          engine_created_at,
          engine_id
        ) < (${-(intake?.priority ?? 0)}::bigint, ${task.engineCreatedAt}, ${task.engineId}::uuid)
      )
      SELECT count(*)::int AS ahead,
        count(*) >= ${MOST_COUNTED} OR (
          (SELECT count(*) FROM earlier) = ${MOST_COUNTED}
          AND coalesce(max(distance), 0) > ${MOST_COUNTED / 2}
        ) AS "aheadIsCapped"
      FROM ahead`,
  );
}
