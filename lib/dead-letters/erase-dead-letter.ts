import { z } from "zod";
import { recordAudit } from "@/lib/audit/record-audit";
import { command } from "@/lib/auth/operation";
import { byIdWithReason } from "@/lib/core/fields.contract";
import { Problem } from "@/lib/core/problem";
import { Prisma } from "@/lib/db/generated/client";
import { databaseNow } from "@/lib/db/sql";
import { lockLedger } from "@/lib/ledger/with-ledger";
import { requireTask } from "@/lib/tasks/require-task";
import { markDiscarded } from "./mark-discarded";

/** Deletes Spillway's copy of a dead letter's payload and all that may quote it, and discards the task. */
export const eraseDeadLetter = command({
  permission: "erase",
  input: byIdWithReason,
  output: z.object({ id: z.string(), state: z.literal("discarded") }),
  async run({ db, actor }, { id, reason }) {
    await lockLedger(db);
    await markDiscarded(db, [id], await databaseNow(db));
    const { state, queue } = await requireTask(db, id);
    const erased = await db.deadLetter.deleteMany({ where: { taskId: id, replayId: null } });
    if (state !== "discarded" || erased.count === 0) {
      throw new Problem(409, "This task is not an open or discarded dead letter.");
    }

    const where = { taskId: id };
    await db.attempt.updateMany({ where, data: { errorMessage: null } });
    await db.step.updateMany({ where, data: { result: null } });
    await db.effect.updateMany({ where, data: { result: null } });
    await db.progress.updateMany({ where, data: { output: null, label: null } });
    await db.action.updateMany({ where, data: { details: null } });
    await db.note.updateMany({ where: { subjectId: id }, data: { payload: Prisma.DbNull } });

    await recordAudit(db, actor, {
      action: "dead_letter.erase",
      targetKind: "task",
      target: id,
      summary: `Erased a dead letter of ${queue}`,
      reason,
    });
    return { id, state: "discarded" as const };
  },
});
