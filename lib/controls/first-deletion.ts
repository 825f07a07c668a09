import type { Db } from "@/lib/db/client";
import { queryOne, sql } from "@/lib/db/sql";

/** Judged from the longest-waiting tasks of each queue, so that a deep backlog costs no more. */
const TASKS_PER_QUEUE = 1000;

/** When pg-boss's retention will first delete a ready task of these queues. */
export async function firstDeletionAt(db: Db, queues: string[]): Promise<Date | null> {
  const { at } = await queryOne<{ at: Date | null }>(
    db,
    sql`
      SELECT min(keep_until) AS at FROM unnest(${queues}::text[]) name, LATERAL (
        SELECT keep_until FROM spillway.task WHERE state = 'ready' AND queue = name
        ORDER BY at LIMIT ${TASKS_PER_QUEUE}
      ) oldest`,
  );
  return at;
}
