import { recordAudit } from "@/lib/audit/record-audit";
import { roleChange, user } from "./access.contract";
import { command } from "./operation";
import { findUserToChange } from "./user-record";

export const changeRole = command({
  permission: "manageAccess",
  input: roleChange,
  output: user,
  async run({ db, actor }, { id, role }) {
    const before = await findUserToChange(db, id, { staysAdmin: role === "admin" });
    if (before.role !== role) {
      await db.user.update({ where: { id }, data: { role } });
      await recordAudit(db, actor, {
        action: "user.change_role",
        targetKind: "user",
        target: before.email,
        summary: `Changed the role from ${before.role} to ${role}`,
      });
    }
    return { ...before, role };
  },
});
