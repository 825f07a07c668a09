import { requireClassesOf } from "@/lib/auth/require-classes";
import type { Actor } from "@/lib/auth/roles.contract";
import type { Db } from "@/lib/db/client";
import type { Replay as StoredReplay } from "@/lib/db/generated/client";
import { sql } from "@/lib/db/sql";
import type { Selection } from "@/lib/dead-letters/dead-letter.contract";
import { countByQueue, selectDeadLetters } from "@/lib/dead-letters/select-dead-letters";
import { AWAITED_BY_REPLAYS, obstacleTo } from "./obstacles";

/**
 * Stores a replay that has not begun, with every member that it will ever have. Its causes take
 * turns, so that a canary tries as many of them as it can. Within each, those that have been replayed
 * least go first, or one hopeless task would fail every canary.
 */
export async function freezeSet(
  transaction: Db,
  actor: Actor,
  selection: Selection & { includeUnknown?: boolean | undefined },
): Promise<StoredReplay> {
  const { tasks, isCapped } = await selectDeadLetters(transaction, actor, selection);
  const queues = [...countByQueue(tasks).keys()];
  await requireClassesOf(transaction, actor, queues);
  const replay = await transaction.replay.create({
    data: {
      author: actor.name,
      reason: "",
      queues,
      causeId: selection.causeId ?? selection.matching?.cause,
      isCapped,
      includeUnknown: selection.includeUnknown,
    },
  });

  await transaction.$executeRaw`
    WITH chosen AS (
      SELECT task.id, task.queue, task.replays, task.accepted_at,
        ${obstacleTo(replay, sql`awaited.task_id IS NOT NULL`)} AS obstacle,
        row_number() OVER (PARTITION BY letter.cause_id ORDER BY task.replays, task.accepted_at, task.id) AS turn
      FROM spillway.task
      LEFT JOIN spillway.dead_letter letter ON letter.task_id = task.id
      LEFT JOIN (SELECT DISTINCT task_id FROM (${AWAITED_BY_REPLAYS}) pending) awaited ON awaited.task_id = task.id
      WHERE task.id = ANY(${tasks.map(({ id }) => id)}::uuid[])
    )
    INSERT INTO spillway.replay_member (replay_id, task_id, queue, position, replays, state, skipped)
    SELECT ${replay.id}::uuid, id, queue, row_number() OVER (ORDER BY turn, accepted_at, id), replays,
      CASE WHEN obstacle IS NULL THEN 'pending' ELSE 'skipped' END::spillway.member_state, obstacle
    FROM chosen`;
  return replay;
}
