import { recordAudit } from "@/lib/audit/record-audit";
import { createdToken, newToken } from "./access.contract";
import { checkClassLimit } from "./check-class-limit";
import { command } from "./operation";
import { describeRole } from "./roles.contract";
import { generateToken, hashToken } from "./secret-token";

export const createToken = command({
  permission: "manageAccess",
  input: newToken,
  output: createdToken,
  isVerbatim: true,
  async run({ db, actor }, { name, role, ...given }) {
    const queues = [...new Set(given.queues)].sort();
    const classes = await checkClassLimit(db, role, given.classes);
    const token = `spw_${generateToken()}`;
    const created = await db.apiToken.create({
      data: { name, role, queues, classes, author: actor.name, tokenHash: hashToken(token) },
      omit: { tokenHash: true },
    });
    await recordAudit(db, actor, {
      action: "token.create",
      targetKind: "token",
      target: name,
      summary: `Created with the role ${describeRole(created)}${queues.length > 0 ? `, only for ${queues.join(", ")}` : ""}`,
    });
    return { ...created, token };
  },
});
