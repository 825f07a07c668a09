import { z } from "zod";
import { recordAudit } from "@/lib/audit/record-audit";
import { Problem } from "@/lib/core/problem";
import { passwordReset } from "./access.contract";
import { command } from "./operation";
import { generatePassword, hashPassword } from "./password";

/** Gives a user a new generated password, and ends their sessions. */
export const resetPassword = command({
  permission: "manageAccess",
  input: passwordReset,
  output: z.object({ password: z.string() }),
  async run({ db, actor }, { email }) {
    const password = generatePassword();
    const { count } = await db.user.updateMany({
      where: { email },
      data: { passwordHash: await hashPassword(password), sessionVersion: { increment: 1 } },
    });
    if (count === 0) {
      throw Problem.about(404, "email", "has no account");
    }
    await recordAudit(db, actor, {
      action: "user.reset_password",
      targetKind: "user",
      target: email,
      summary: "Reset the password",
    });
    return { password };
  },
});
