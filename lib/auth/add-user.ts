import { recordAudit } from "@/lib/audit/record-audit";
import { Problem } from "@/lib/core/problem";
import { createdUser, newUser } from "./access.contract";
import { command } from "./operation";
import { generatePassword, hashPassword } from "./password";
import { PUBLIC_USER } from "./user-record";

export const addUser = command({
  permission: "manageAccess",
  input: newUser,
  output: createdUser,
  async run({ db, actor }, { email, role, password: chosen }) {
    const password = chosen ?? generatePassword();
    const [user] = await db.user.createManyAndReturn({
      data: { email, role, passwordHash: await hashPassword(password) },
      skipDuplicates: true,
      select: PUBLIC_USER,
    });
    if (!user) {
      throw Problem.about(409, "email", "already has an account");
    }
    await recordAudit(db, actor, {
      action: "user.add",
      targetKind: "user",
      target: email,
      summary: `Added as ${role}`,
    });
    return chosen ? user : { ...user, password };
  },
});
