import { z } from "zod";
import { type Caller, engineCommand } from "@/lib/auth/operation";
import { requireQueue } from "@/lib/auth/require-queue";
import { toJson } from "@/lib/core/json-text";
import { settings } from "@/lib/core/settings";
import type { Engine } from "@/lib/engine/client/engine";
import { readTaskPolicy } from "@/lib/policy/definitions";
import { prepareTask } from "./insert-tasks";
import { newTask, newTasks, type Receipt, receipt, type TaskOptions } from "./intake.contract";
import { sendTasks } from "./send-tasks";

export const submitTask = engineCommand({
  permission: "submit",
  input: newTask,
  output: receipt,
  async run({ engine, actor, caller }, { queue, ...task }) {
    requireQueue(actor, queue);
    const [accepted] = await submit(engine, caller, queue, [task], () => "payload");
    return accepted as Receipt;
  },
});

export const submitTasks = engineCommand({
  permission: "submit",
  input: newTasks,
  output: z.object({ items: z.array(receipt) }),
  async run({ engine, actor, caller }, { queue, tasks }) {
    requireQueue(actor, queue);
    return { items: await submit(engine, caller, queue, tasks, (at) => `tasks.${at}.payload`) };
  },
});

async function submit(
  engine: Engine,
  caller: Caller,
  queue: string,
  given: (TaskOptions & { payload: unknown })[],
  fieldOf: (index: number) => string,
) {
  const destination = { queue, policy: await readTaskPolicy(engine, queue) };
  const tasks = given.map(({ payload, ...options }, index) =>
    prepareTask(destination, toJson(payload), options, fieldOf(index)),
  );
  const consoleUrl = settings().SPILLWAY_URL ?? caller.origin;
  return engine.transaction((transaction) =>
    sendTasks(engine, transaction, { ...destination, tasks, consoleUrl }),
  );
}
