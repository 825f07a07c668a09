import { z } from "zod";
import { recordAudit } from "@/lib/audit/record-audit";
import { command } from "@/lib/auth/operation";
import { requireTaskToOperate } from "@/lib/auth/require-task-in-scope";
import { byId } from "@/lib/core/fields.contract";
import { countOf } from "@/lib/core/words";

export const revokeStatusLinks = command({
  permission: "shareStatus",
  input: byId,
  output: z.object({ revoked: z.int() }),
  async run({ db, actor }, { id }) {
    await requireTaskToOperate(db, actor, id);
    const { count } = await db.statusLink.deleteMany({ where: { taskId: id } });
    if (count > 0) {
      await recordAudit(db, actor, {
        action: "status_link.revoke",
        targetKind: "task",
        target: id,
        summary: `Revoked ${countOf(count, "status link")}`,
      });
    }
    return { revoked: count };
  },
});
