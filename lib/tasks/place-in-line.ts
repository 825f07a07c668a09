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
  /** Ready tasks that have waited longer. Priorities can let a task pass some of them. */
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
  const { ahead } = await queryOne<{ ahead: number }>(
    db,
    sql`
      SELECT count(*)::int AS ahead FROM (
        SELECT FROM spillway.task
        WHERE state = 'ready' AND queue = ${task.queue} AND (at, id) < (${task.at}, ${task.id}::uuid)
        LIMIT ${MOST_COUNTED}
      ) earlier`,
  );
  return found && { situation: found.situation, ahead, aheadIsCapped: ahead === MOST_COUNTED };
}
