import { recordAudit } from "@/lib/audit/record-audit";
import { command } from "@/lib/auth/operation";
import { formatExactDuration } from "@/lib/core/words";
import { classChange, classPolicy } from "./policy.contract";
import { requireClass } from "./read-classes";

export const updateClass = command({
  permission: "setPolicy",
  input: classChange,
  output: classPolicy,
  async run({ db, actor }, { name, waitTargetSeconds }) {
    const before = await requireClass(db, name, "name");
    if (before.waitTargetSeconds !== waitTargetSeconds) {
      await recordAudit(db, actor, {
        action: "class.update",
        targetKind: "class",
        target: name,
        summary: `Changed the wait target from ${formatExactDuration(before.waitTargetSeconds)} to ${formatExactDuration(waitTargetSeconds)}`,
      });
    }
    return db.class.update({ where: { name }, data: { waitTargetSeconds } });
  },
});
