import { isDeepStrictEqual } from "node:util";
import { recordAudit } from "@/lib/audit/record-audit";
import { engineCommand } from "@/lib/auth/operation";
import { requireQueue } from "@/lib/auth/require-queue";
import { Problem } from "@/lib/core/problem";
import { readQueueRules } from "@/lib/engine/client/queues";
import { readDefinition, writeDefinition } from "./definitions";
import { queueName, taskPolicy } from "./task-policy.contract";

export const defineQueue = engineCommand({
  permission: "define",
  input: taskPolicy.safeExtend({ name: queueName }),
  output: taskPolicy,
  async run({ engine, database, actor }, { name, ...policy }) {
    requireQueue(actor, name);
    if (policy.fallback) {
      requireQueue(actor, policy.fallback.queue);
      if (!(await readQueueRules(engine, policy.fallback.queue))) {
        throw Problem.about(404, "fallback.queue", "does not exist. Define it first");
      }
    }
    const before = await readDefinition(engine, name);
    await writeDefinition(engine, name, policy);

    // A worker defines its queue at every start, which would bury what people did.
    if (!isDeepStrictEqual(before, policy)) {
      await recordAudit(database, actor, {
        action: "queue.define",
        targetKind: "queue",
        target: name,
        summary: `Defined as ${JSON.stringify(policy)}`,
      });
    }
    return policy;
  },
});
