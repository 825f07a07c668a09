import { actingInQueues } from "@/lib/auth/require-classes";
import { type Actor, can } from "@/lib/auth/roles.contract";
import type { Db } from "@/lib/db/client";
import type { Sql } from "@/lib/db/sql";
import type { Action } from "./action.contract";

/** The actions that `selection` (from WHERE to LIMIT) picks, oldest first, as `actor` may see them. */
export async function readActions(db: Db, actor: Actor, selection: Sql): Promise<Action[]> {
  const actions = await db.$queryRaw<Action[]>`
    SELECT id, task_id AS "taskId", queue, kind, name, details,
      (SELECT key FROM spillway.effect
       WHERE task_id = action.task_id AND action.state = 'pending' AND CASE action.kind
         WHEN 'reconciliation' THEN name = action.name
         WHEN 'review' THEN effect.state = 'intended' END
       ORDER BY intended_at LIMIT 1) AS "effectKey",
      (SELECT deadline FROM spillway.intake WHERE task_id = action.task_id) AS deadline,
      asked_at AS "askedAt", state, decided_at AS "decidedAt", decided_by AS "decidedBy", note
    FROM (SELECT * FROM spillway.action ${selection}) action
    ORDER BY asked_at, id`;
  const actorIn = await actingInQueues(
    db,
    actor,
    actions.map(({ queue }) => queue),
  );
  return actions.map((action) =>
    can(actorIn(action.queue), "readPayloads") ? action : { ...action, details: null },
  );
}
