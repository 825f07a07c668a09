import { recordAudit } from "@/lib/audit/record-audit";
import { createdToken, newToken } from "./access.contract";
import { command } from "./operation";
import { generateToken, hashToken } from "./secret-token";

export const createToken = command({
  permission: "manageAccess",
  input: newToken,
  output: createdToken,
  async run({ db, actor }, { name, role, queues: given }) {
    const queues = [...new Set(given)].sort();
    const token = `spw_${generateToken()}`;
    const created = await db.apiToken.create({
      data: { name, role, queues, author: actor.name, tokenHash: hashToken(token) },
      omit: { tokenHash: true },
    });
    await recordAudit(db, actor, {
      action: "token.create",
      targetKind: "token",
      target: name,
      summary: `Created with the role ${role}${queues.length > 0 ? `, only for ${queues.join(", ")}` : ""}`,
    });
    return { ...created, token };
  },
});
