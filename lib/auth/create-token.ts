import { recordAudit } from "@/lib/audit/record-audit";
import { createdToken, newToken } from "./access.contract";
import { command } from "./operation";
import { generateToken, hashToken } from "./secret-token";

export const createToken = command({
  permission: "manageAccess",
  input: newToken,
  output: createdToken,
  async run({ db, actor }, { name, role }) {
    const token = `spw_${generateToken()}`;
    const created = await db.apiToken.create({
      data: { name, role, queues: [], author: actor.name, tokenHash: hashToken(token) },
      omit: { tokenHash: true },
    });
    await recordAudit(db, actor, {
      action: "token.create",
      targetKind: "token",
      target: name,
      summary: `Created with the role ${role}`,
    });
    return { ...created, token };
  },
});
