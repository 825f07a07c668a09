import type { Db } from "@/lib/db/client";
import type { Replay as StoredReplay } from "@/lib/db/generated/client";
import { databaseNow, sql } from "@/lib/db/sql";
import { putFirst } from "@/lib/engine/raise-priority";
import { replayJobs } from "@/lib/engine/replay-job";
import { findBehindMembers } from "@/lib/engine/snapshots";
import { wakeWorkers } from "@/lib/engine/wake-workers";
import { obstacleTo } from "./obstacles";
import type { SkipReason } from "./replay.contract";
import { skipElsewhere } from "./skip-elsewhere";

interface Candidate {
  taskId: string;
  queue: string;
  obstacle: SkipReason | null;
  mayHaveZombie: boolean;
}

interface Batch {
  count: number;
  /** Their members stay dead letters for now. */
  heldQueues: string[];
  goesFirst: boolean;
}

/**
 * Starts or skips the next members. The job and the record that it was started are one transaction,
 * so however the process ends, each member runs once. Needs the ledger's lock.
 */
export async function startMembers(transaction: Db, replay: StoredReplay, batch: Batch) {
  const candidates = await readCandidates(transaction, replay, batch);
  if (candidates.length === 0) {
    return { started: 0, skipped: 0 };
  }
  const isCanary = replay.state === "canary";
  const startedAt = await databaseNow(transaction);
  const obstacles = await replayJobs(
    transaction,
    candidates
      .filter(({ obstacle }) => obstacle === null)
      .map((candidate) => ({ ...candidate, hasOneAttempt: isCanary })),
  );
  const tried = candidates.map((one) => ({
    ...one,
    obstacle: one.obstacle ?? obstacles.get(one.taskId),
  }));
  const started = tried.filter(({ obstacle }) => !obstacle);
  const ids = started.map(({ taskId }) => taskId);
  const where = { taskId: { in: ids } };
  await transaction.replayMember.updateMany({
    where: { replayId: replay.id, ...where },
    data: { state: "started", isCanary, round: replay.round, startedAt },
  });
  await transaction.deadLetter.updateMany({ where, data: { replayId: replay.id } });
  // The time that a task may spend retrying starts afresh, like its attempts.
  await transaction.$executeRaw`
    INSERT INTO spillway.progress (task_id, is_canary) SELECT unnest(${ids}::uuid[]), ${isCanary}
    ON CONFLICT (task_id) DO UPDATE SET failing_since = NULL, is_canary = excluded.is_canary`;
  await skipElsewhere(transaction, ids);

  const queues = [...new Set(started.map(({ queue }) => queue))];
  for (const queue of batch.goesFirst ? queues : []) {
    await putFirst(transaction, queue, ids);
  }
  await wakeWorkers(transaction, queues);
  return { started: started.length, skipped: await skip(transaction, replay.id, tried) };
}

/** Returns how many it skipped. One whose key another member holds just now waits for its turn instead. */
async function skip(
  db: Db,
  replayId: string,
  tried: { taskId: string; obstacle: SkipReason | undefined }[],
) {
  const conflicting = tried
    .filter(({ obstacle }) => obstacle === "conflict")
    .map(({ taskId }) => taskId);
  const waiting = await findBehindMembers(db, replayId, conflicting);
  const skipped = tried.filter(({ taskId, obstacle }) => obstacle && !waiting.has(taskId));
  return db.$executeRaw`
    UPDATE spillway.replay_member SET state = 'skipped', skipped = obstacle
    FROM json_to_recordset(${JSON.stringify(skipped)}::json) AS tried ("taskId" uuid, obstacle text)
    WHERE replay_id = ${replayId}::uuid AND task_id = "taskId"`;
}

function readCandidates(db: Db, replay: StoredReplay, { count, heldQueues }: Batch) {
  return db.$queryRaw<Candidate[]>`
    SELECT member.task_id AS "taskId", member.queue,
      ${obstacleTo(replay, sql`task.replays <> member.replays`)} AS obstacle,
      EXISTS (
        SELECT FROM spillway.attempt
        WHERE attempt.task_id = task.id AND (error_kind = 'worker_lost' OR outcome = 'unknown' OR (
          -- A plain handler that threw a timeout of its own has ended.
          error_kind = 'timeout' AND (starts_with(error_message, 'handler execution exceeded')
            OR EXISTS (SELECT FROM spillway.definition WHERE queue = member.queue))))
      ) AS "mayHaveZombie"
    FROM (
      SELECT * FROM spillway.replay_member
      WHERE state = 'pending' AND replay_id = ${replay.id}::uuid AND queue <> ALL(${heldQueues}::text[])
      ORDER BY position LIMIT ${count}
    ) member
    LEFT JOIN spillway.task ON task.id = member.task_id
    LEFT JOIN spillway.dead_letter letter ON letter.task_id = member.task_id
    ORDER BY position`;
}
