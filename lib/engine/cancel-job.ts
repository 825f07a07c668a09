import type { Db } from "@/lib/db/client";
import { engineTable } from "./schema";

/** Does what pg-boss's own `cancel` does. Returns false if the job has finished or is gone. */
export async function cancelJob(db: Db, queue: string, engineId: string): Promise<boolean> {
  const cancelled = await db.$executeRaw`
    UPDATE ${engineTable("job")} SET state = 'cancelled', completed_on = now()
    WHERE name = ${queue} AND id = ${engineId}::uuid AND state < 'completed'`;
  return cancelled > 0;
}
