import { recordAudit } from "@/lib/audit/record-audit";
import { byId } from "@/lib/core/fields.contract";
import { Problem } from "@/lib/core/problem";
import { apiToken } from "./access.contract";
import { command } from "./operation";

export const revokeToken = command({
  permission: "manageAccess",
  input: byId,
  output: apiToken,
  async run({ db, actor }, { id }) {
    const token = await db.apiToken.findUnique({ where: { id }, omit: { tokenHash: true } });
    const { count } = await db.apiToken.deleteMany({ where: { id } });
    if (!token || count === 0) {
      throw Problem.about(404, "id", "is not a token");
    }
    await recordAudit(db, actor, {
      action: "token.revoke",
      targetKind: "token",
      target: token.name,
      summary: `Revoked the ${token.role} token`,
    });
    return token;
  },
});
