import { recordAudit } from "@/lib/audit/record-audit";
import { command } from "@/lib/auth/operation";
import { formatExactDuration } from "@/lib/core/words";
import { wakeWorkers } from "@/lib/engine/wake-workers";
import { queueChange, queuePolicy, type QueuePolicy } from "./policy.contract";
import { requireClass } from "./read-classes";
import { policyOf, requireQueue } from "./read-queues";

export const updateQueue = command({
  permission: "setPolicy",
  input: queueChange,
  output: queuePolicy,
  async run({ db, actor }, { name, class: className, waitTargetSeconds }) {
    const before = await requireQueue(db, name, "name");
    if (className !== undefined) {
      await requireClass(db, className, "class");
    }
    await db.queue.update({ where: { name }, data: { className, waitTargetSeconds } });
    const after = await requireQueue(db, name, "name");

    if (describe(before) !== describe(after)) {
      await recordAudit(db, actor, {
        action: "queue.update",
        targetKind: "queue",
        target: name,
        summary: `Changed from ${describe(before)} to ${describe(after)}`,
      });
      // It may have left a paused class.
      await wakeWorkers(db, [name]);
    }
    return policyOf(after);
  },
});

function describe(queue: QueuePolicy): string {
  const target = queue.hasOwnWaitTarget
    ? formatExactDuration(queue.waitTargetSeconds)
    : "the class's";
  return `${queue.class} (wait target: ${target})`;
}
