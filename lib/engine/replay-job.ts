import type { Db } from "@/lib/db/client";
import { empty, queryOne, raw, sql } from "@/lib/db/sql";
import { engineName, engineTable } from "./schema";

export type ReplayObstacle = "already_handled" | "conflict" | "queue_deleted";

export interface DeadJob {
  taskId: string;
  /** A worker that timed out may still be running it, and must not be able to complete the replay. */
  mayHaveZombie: boolean;
}

/**
 * Returns a function that puts a dead letter back in its queue from its snapshot, or says what is
 * in the way. pg-boss's own `redrive` would change the id and options, and its `retry` would grant
 * one attempt and leave the dead-letter copy to run as well.
 */
export async function jobReplayer(transaction: Db) {
  const columns = await jobColumns(transaction);

  return async function replayJob(dead: DeadJob): Promise<ReplayObstacle | null> {
    const job = await readSnapshot(transaction, dead.taskId);
    if (!job.queueExists) {
      return "queue_deleted";
    }

    await transaction.$executeRaw`SAVEPOINT replay`;
    await removeRemains(transaction, job, columns);
    const obstacle = await obstacleOrInsert(transaction, dead, job, columns);
    if (obstacle) {
      await transaction.$executeRaw`ROLLBACK TO SAVEPOINT replay`;
    }
    await transaction.$executeRaw`RELEASE SAVEPOINT replay`;
    return obstacle;
  };
}

interface Snapshot {
  taskId: string;
  id: string;
  queue: string;
  deadLetterQueue: string | null;
  columns: string[];
  hasEdges: boolean;
  queueExists: boolean;
}

async function jobColumns(db: Db): Promise<Set<string>> {
  const rows = await db.$queryRaw<{ name: string }[]>`
    SELECT attname::text AS name FROM pg_attribute
    WHERE attrelid = ${engineName("job")}::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`;
  return new Set(rows.map(({ name }) => name));
}

function readSnapshot(db: Db, taskId: string) {
  return queryOne<Snapshot>(
    db,
    sql`
      SELECT task_id AS "taskId", job ->> 'id' AS id, job ->> 'name' AS queue,
        job ->> 'dead_letter' AS "deadLetterQueue",
        ARRAY(SELECT jsonb_object_keys(job)) AS columns,
        snapshot -> 'edges' <> '[]' AS "hasEdges",
        EXISTS (SELECT FROM ${engineTable("queue")} WHERE name = job ->> 'name') AS "queueExists"
      FROM spillway.dead_letter, jsonb_extract_path(snapshot, 'job') job
      WHERE task_id = ${taskId}::uuid`,
  );
}

/**
 * Deletes the failed original and its waiting copy, where pg-boss still has them. This waits for
 * any `retry` or `redrive` that holds them, so the checks that follow see its result.
 */
async function removeRemains(db: Db, job: Snapshot, columns: Set<string>) {
  await db.$executeRaw`
    DELETE FROM ${engineTable("job")}
    WHERE name = ${job.queue} AND id = ${job.id}::uuid AND state = 'failed'`;
  if (job.deadLetterQueue === null) {
    return;
  }

  // A copy that names no source was made at the instant of the failure, with the same payload.
  const bySource = columns.has("source_id") ? sql`copy.source_id = ${job.id}::uuid OR` : empty;
  const hasNoSource = columns.has("source_id") ? sql`copy.source_id IS NULL AND` : empty;
  await db.$executeRaw`
    WITH original AS MATERIALIZED (
      SELECT (snapshot #>> '{job,completed_on}')::timestamptz AS failed_on, snapshot #> '{job,data}' AS data
      FROM spillway.dead_letter WHERE task_id = ${job.taskId}::uuid
    )
    DELETE FROM ${engineTable("job")}
    WHERE name = ${job.deadLetterQueue} AND state < 'active' AND id = (
      SELECT copy.id FROM ${engineTable("job")} copy, original
      WHERE copy.name = ${job.deadLetterQueue} AND copy.state < 'active' AND (${bySource} (
        ${hasNoSource} copy.created_on = original.failed_on AND coalesce(copy.data, 'null') = original.data))
      LIMIT 1)`;
}

async function obstacleOrInsert(db: Db, dead: DeadJob, job: Snapshot, columns: Set<string>) {
  if (await isAliveOrDone(db, job, columns)) {
    return "already_handled";
  }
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

async function isAliveOrDone(db: Db, job: Snapshot, columns: Set<string>): Promise<boolean> {
  const redriven = sql`
    UNION ALL
    SELECT 1 FROM ${engineTable("job")}
    WHERE source_root_id = ${job.taskId}::uuid AND source_id IS NULL AND state <= 'completed'`;
  const found = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM ${engineTable("job")} WHERE name = ${job.queue} AND id = ${job.id}::uuid
    ${columns.has("source_root_id") ? redriven : empty}
    LIMIT 1`;
  return found.length > 0;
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
          'retry_limit', first.count + dead_letter.retry_limit,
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
