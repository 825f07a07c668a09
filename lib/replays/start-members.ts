import type { Db } from "@/lib/db/client";
import type { Replay as StoredReplay } from "@/lib/db/generated/client";
import { databaseNow, sql } from "@/lib/db/sql";
import { putFirst } from "@/lib/engine/raise-priority";
import { replayJobs } from "@/lib/engine/replay-job";
import { wakeWorkers } from "@/lib/engine/wake-workers";
import { obstacleTo } from "./obstacles";
import type { SkipReason } from "./replay.contract";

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
  const skips = candidates.map(({ taskId, obstacle }) => obstacle ?? obstacles.get(taskId) ?? null);
  await transaction.$executeRaw`
    UPDATE spillway.replay_member SET state = 'skipped', skipped = because
    FROM unnest(${candidates.map(({ taskId }) => taskId)}::uuid[], ${skips}::text[]) AS tried (id, because)
    WHERE replay_id = ${replay.id}::uuid AND task_id = tried.id AND because IS NOT NULL`;

  const started = candidates.filter((_, index) => skips[index] === null);
  const where = { taskId: { in: started.map(({ taskId }) => taskId) } };
  await transaction.replayMember.updateMany({
    where: { replayId: replay.id, ...where },
    data: { state: "started", isCanary, round: replay.round, startedAt },
  });
  await transaction.deadLetter.updateMany({ where, data: { replayId: replay.id } });
  // The time that a task may spend retrying starts afresh, like its attempts.
  await transaction.progress.updateMany({ where, data: { failingSince: null } });

  const queues = [...new Set(started.map(({ queue }) => queue))];
  for (const queue of batch.goesFirst ? queues : []) {
    await putFirst(transaction, queue, where.taskId.in);
  }
  await wakeWorkers(transaction, queues);
  return { started: started.length, skipped: candidates.length - started.length };
}

function readCandidates(db: Db, replay: StoredReplay, { count, heldQueues }: Batch) {
  return db.$queryRaw<Candidate[]>`
    SELECT member.task_id AS "taskId", member.queue,
      ${obstacleTo(replay, sql`task.replays <> member.replays`)} AS obstacle,
      EXISTS (
        SELECT FROM spillway.attempt
        WHERE attempt.task_id = task.id AND (error_kind IN ('worker_lost', 'timeout') OR outcome = 'unknown')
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
