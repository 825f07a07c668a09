import type { Db } from "@/lib/db/client";
import { engineTable } from "./schema";
import { URGENT_PRIORITY } from "./urgent";

/** Up to the highest of the queue's ready jobs that are not urgent, among which age then decides. */
export async function raisePriority(db: Db, queue: string, ids: string[]): Promise<void> {
  await db.$executeRaw`
    WITH top AS (
      SELECT max(priority) AS priority FROM ${engineTable("job")}
      WHERE name = ${queue} AND state < 'active' AND NOT blocked AND start_after <= now()
        AND priority < ${URGENT_PRIORITY}
    )
    UPDATE ${engineTable("job")} SET priority = (SELECT priority FROM top)
    WHERE name = ${queue} AND id = ANY(ARRAY(
      SELECT id FROM ${engineTable("job")}
      WHERE name = ${queue} AND id = ANY(${ids}::uuid[]) AND state < 'active'
        AND priority < (SELECT priority FROM top)
      FOR UPDATE SKIP LOCKED))`;
}

/** Ahead of every other job that waits in the queue, except the urgent ones. */
export async function putFirst(db: Db, queue: string, taskIds: string[]): Promise<void> {
  await db.$executeRaw`
    WITH chosen AS (SELECT engine_id AS id FROM spillway.task WHERE id = ANY(${taskIds}::uuid[])),
    front AS (
      SELECT least(max(priority) + 1, ${URGENT_PRIORITY - 1}) AS priority FROM ${engineTable("job")}
      WHERE name = ${queue} AND state < 'active' AND priority < ${URGENT_PRIORITY}
        AND id <> ALL(ARRAY(SELECT id FROM chosen))
      HAVING count(*) > 0
    )
    UPDATE ${engineTable("job")} SET priority = (SELECT priority FROM front)
    WHERE name = ${queue} AND id = ANY(ARRAY(SELECT id FROM chosen)) AND state < 'active'
      AND priority < (SELECT priority FROM front)`;
}
