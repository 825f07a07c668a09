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
