import { recordAudit } from "@/lib/audit/record-audit";
import { command } from "@/lib/auth/operation";
import { IS_OVERDUE } from "@/lib/claims/claim";
import { Problem } from "@/lib/core/problem";
import { countOf } from "@/lib/core/words";
import type { Db } from "@/lib/db/client";
import { limitLockWait, raw } from "@/lib/db/sql";
import { type DeadJob, jobReplayer } from "@/lib/engine/replay-job";
import { wakeWorkers } from "@/lib/engine/wake-workers";
import { lockLedger } from "@/lib/ledger/with-ledger";
import { newReplay, replay, type SkipReason } from "./dead-letter.contract";
import { readReplay } from "./get-replay";

interface Candidate extends DeadJob {
  queue: string;
  obstacle: SkipReason | null;
}

export const startReplay = command({
  permission: "operate",
  input: newReplay,
  output: replay,
  async run({ db, actor }, { taskIds, reason }) {
    // Replays take turns, so the second of two for the same task finds it already claimed.
    await lockLedger(db);
    await limitLockWait(db, 5000);
    const candidates = await readCandidates(db, taskIds);
    const { id } = await db.replay.create({ data: { author: actor.name, reason } });

    const replayJob = await jobReplayer(db);
    const members = [];
    for (const candidate of candidates) {
      members.push({ ...candidate, skipped: candidate.obstacle ?? (await replayJob(candidate)) });
    }
    await db.replayMember.createMany({
      data: members.map(({ taskId, skipped }) => ({ replayId: id, taskId, skipped })),
    });
    const started = members.filter(({ skipped }) => skipped === null);
    const where = { taskId: { in: started.map(({ taskId }) => taskId) } };
    await db.deadLetter.updateMany({ where, data: { replayId: id } });
    // The time that a task may spend retrying starts afresh, like its attempts.
    await db.progress.updateMany({ where, data: { failingSince: null } });

    const queues = [...new Set(members.map(({ queue }) => queue))];
    for (const queue of queues) {
      const asked = members.filter((member) => member.queue === queue).length;
      const done = started.filter((member) => member.queue === queue).length;
      const skipped = asked > done ? ` and skipped ${asked - done}` : "";
      await recordAudit(db, actor, {
        action: "replay.start",
        targetKind: "queue",
        target: queue,
        summary: `Replayed ${countOf(done, "dead letter")}${skipped}`,
        reason,
      });
    }
    await wakeWorkers(db, queues);
    return readReplay(db, id);
  },
});

async function readCandidates(db: Db, taskIds: string[]): Promise<Candidate[]> {
  const candidates = await db.$queryRaw<Candidate[]>`
    SELECT id AS "taskId", queue,
      CASE
        WHEN replay_id IS NOT NULL OR (state <> 'dead' AND replays > 0) THEN 'already_handled'
        WHEN state <> 'dead' THEN 'not_dead'
        WHEN (SELECT ${raw(IS_OVERDUE)} FROM spillway.intake WHERE task_id = task.id) THEN 'past_deadline'
      END AS obstacle,
      EXISTS (
        SELECT FROM spillway.attempt
        WHERE attempt.task_id = task.id AND (error_kind IN ('worker_lost', 'timeout') OR outcome = 'unknown')
      ) AS "mayHaveZombie"
    FROM spillway.task LEFT JOIN spillway.dead_letter ON dead_letter.task_id = task.id
    WHERE id = ANY(${taskIds}::uuid[])
    ORDER BY accepted_at, id`;

  const found = new Set(candidates.map(({ taskId }) => taskId));
  const unknown = taskIds.findIndex((id) => !found.has(id));
  if (unknown >= 0) {
    throw Problem.about(404, `taskIds.${unknown}`, "is not a task in the ledger");
  }
  return candidates;
}
