import { z } from "zod";
import { recordAudit } from "@/lib/audit/record-audit";
import { command } from "@/lib/auth/operation";
import { byIdWithReason } from "@/lib/core/fields.contract";
import { Problem } from "@/lib/core/problem";
import { databaseNow } from "@/lib/db/sql";
import { Changes } from "@/lib/ledger/changes";
import { saveChanges } from "@/lib/ledger/save-changes";
import { lockLedger } from "@/lib/ledger/with-ledger";
import { requireTask } from "@/lib/tasks/require-task";

/** Deletes Spillway's copy of a dead letter's payload and all that may quote it, and discards the task. */
export const eraseDeadLetter = command({
  permission: "erase",
  input: byIdWithReason,
  output: z.object({ id: z.string(), state: z.literal("discarded") }),
  async run({ db, actor }, { id, reason }) {
    await lockLedger(db);
    const task = await requireTask(db, id);
    if (
      task.state !== "dead" ||
      (await db.deadLetter.count({ where: { taskId: id, replayId: null } })) === 0
    ) {
      throw new Problem(409, "This task is not an open dead letter.");
    }

    const changes = new Changes();
    changes.setTask(task, { ...task, state: "discarded", at: await databaseNow(db) });
    changes.deadLetters.set(id, null);
    await saveChanges(db, changes);
    const where = { taskId: id };
    await db.attempt.updateMany({ where, data: { errorMessage: null } });
    await db.step.updateMany({ where, data: { result: null } });
    await db.effect.updateMany({ where, data: { result: null } });
    await db.progress.updateMany({ where, data: { output: null, label: null } });
    await db.action.updateMany({ where, data: { details: null } });

    await recordAudit(db, actor, {
      action: "dead_letter.erase",
      targetKind: "task",
      target: id,
      summary: `Erased a dead letter of ${task.queue}`,
      reason,
    });
    return { id, state: "discarded" as const };
  },
});
