import { recordAudit } from "@/lib/audit/record-audit";
import { byId } from "@/lib/core/fields.contract";
import { user } from "./access.contract";
import { command } from "./operation";
import { findUserToChange } from "./user-record";

export const removeUser = command({
  permission: "manageAccess",
  input: byId,
  output: user,
  async run({ db, actor }, { id }) {
    const removed = await findUserToChange(db, id);
    await db.user.delete({ where: { id } });
    await recordAudit(db, actor, {
      action: "user.remove",
      targetKind: "user",
      target: removed.email,
      summary: `Removed the ${removed.role} account`,
    });
    return removed;
  },
});
