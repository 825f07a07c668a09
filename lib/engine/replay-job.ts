import type { Db } from "@/lib/db/client";
import { errorCode } from "@/lib/db/errors";
import { queryOne, raw, sql } from "@/lib/db/sql";
import { lockRemains, removeCopies, removeOriginals } from "./dead-remains";
import { engineTable } from "./schema";

export type ReplayObstacle = "already_handled" | "conflict" | "queue_deleted" | "rejected";

export interface DeadJob {
  taskId: string;
  /** A worker that timed out may still be running it, and must not be able to complete the replay. */
  mayHaveZombie: boolean;
  hasOneAttempt: boolean;
}

/** The SQLSTATEs of a row that a type, a constraint or someone's trigger will not take. */
const REJECTION = /^(22|23|P0)/;

/**
 * Puts dead letters back in their queues from their snapshots, and returns what was in the way of
 * the rest. pg-boss's own `redrive` would change the id and options, and its `retry` would grant
 * one attempt and leave the dead-letter copy to run as well.
 */
export async function replayJobs(transaction: Db, dead: DeadJob[]) {
  const { columns, copies, revived } = await lockRemains(
    transaction,
    dead.map(({ taskId }) => taskId),
  );
  const obstacles = new Map<string, ReplayObstacle>();
  for (const one of dead) {
    const obstacle = revived.has(one.taskId)
      ? "already_handled"
      : await replayJob(transaction, one, columns);
    if (obstacle) {
      obstacles.set(one.taskId, obstacle);
    }
  }
  await removeCopies(
    transaction,
    copies.filter(({ taskId }) => !obstacles.has(taskId)),
  );
  return obstacles;
}

async function replayJob(transaction: Db, dead: DeadJob, columns: Set<string>) {
  const job = await readSnapshot(transaction, dead.taskId);
  if (!job.queueExists) {
    return "queue_deleted";
  }

  await transaction.$executeRaw`SAVEPOINT replay`;
  await removeOriginals(transaction, [dead.taskId]);
  const obstacle = await insertWithEdges(transaction, dead, job, columns).catch(
    (error: unknown) => {
      if (!REJECTION.test(errorCode(error) ?? "")) {
        throw error;
      }
      return "rejected" as const;
    },
  );
  if (obstacle) {
    await transaction.$executeRaw`ROLLBACK TO SAVEPOINT replay`;
  }
  await transaction.$executeRaw`RELEASE SAVEPOINT replay`;
  return obstacle;
}

interface Snapshot {
  columns: string[];
  hasEdges: boolean;
  queueExists: boolean;
}

function readSnapshot(db: Db, taskId: string) {
  return queryOne<Snapshot>(
    db,
    sql`
      SELECT ARRAY(SELECT jsonb_object_keys(job)) AS columns,
        snapshot -> 'edges' <> '[]' AS "hasEdges",
        EXISTS (SELECT FROM ${engineTable("queue")} WHERE name = job ->> 'name') AS "queueExists"
      FROM spillway.dead_letter, jsonb_extract_path(snapshot, 'job') job
      WHERE task_id = ${taskId}::uuid`,
  );
}

async function insertWithEdges(db: Db, dead: DeadJob, job: Snapshot, columns: Set<string>) {
  if (
    !(await insertFromSnapshot(
      db,
      dead,
      job.columns.filter((column) => columns.has(column)),
    ))
  ) {
    return "conflict";
  }
  if (job.hasEdges) {
    await db.$executeRaw`
      INSERT INTO ${engineTable("job_dependency")}
      SELECT edge.* FROM spillway.dead_letter,
        jsonb_populate_recordset(NULL::${engineTable("job_dependency")}, snapshot -> 'edges') edge
      WHERE task_id = ${dead.taskId}::uuid
      ON CONFLICT DO NOTHING`;
  }
  return null;
}

/**
 * The state is `retry`, which sheds let through. pg-boss fences a worker by `retry_count`, so where
 * one may still be running the count goes on upward, and the limit with it.
 * Returns false if the queue's policy allows no second task with this key.
 */
async function insertFromSnapshot(db: Db, dead: DeadJob, columns: string[]): Promise<boolean> {
  const list = raw(columns.map((column) => `"${column}"`).join(", "));
  const inserted = await db.$executeRaw`
    INSERT INTO ${engineTable("job")} (${list})
    SELECT ${list} FROM (
      SELECT fresh.*
      FROM spillway.dead_letter,
        jsonb_populate_record(NULL::${engineTable("job")}, snapshot -> 'job') failed,
        LATERAL (SELECT CASE WHEN ${dead.mayHaveZombie} THEN failed.retry_count + 1 ELSE 0 END AS count) first,
        jsonb_populate_record(failed, jsonb_build_object(
          'state', 'retry',
          'retry_count', first.count,
          'retry_limit', first.count + CASE WHEN ${dead.hasOneAttempt} THEN 0 ELSE dead_letter.retry_limit END,
          'start_after', now(),
          'keep_until', now() + greatest(
            failed.keep_until - failed.start_after,
            (SELECT make_interval(secs => retention_seconds) FROM ${engineTable("queue")} WHERE name = failed.name)),
          'dead_letter', (SELECT name FROM ${engineTable("queue")} WHERE name = failed.dead_letter),
          'started_on', NULL, 'completed_on', NULL, 'output', NULL, 'singleton_on', NULL
        )) fresh
      WHERE task_id = ${dead.taskId}::uuid
    ) job
    ON CONFLICT DO NOTHING`;
  return inserted > 0;
}
