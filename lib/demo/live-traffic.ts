import type { PgBoss } from "pg-boss";
import type { Loop } from "@/lib/core/loop";
import { errorCode } from "@/lib/db/errors";
import { SHED_REFUSAL_CODE } from "@/lib/engine/controls-in-force";
import type { Answer } from "./provider-model";
import { readAnswer } from "./read-answer";
import { arrivals, DEMO_QUEUES, type Payload } from "./scenario";

/** These are plain pg-boss producers and workers. Nothing in them knows of Spillway's ledger. */

export async function startWorkers(boss: PgBoss, providerUrl: string): Promise<void> {
  for (const { name, model, workers } of DEMO_QUEUES) {
    await boss.work<Payload>(
      name,
      { localConcurrency: workers, pollingIntervalSeconds: 1 },
      async ([task]) => {
        if (!task) {
          return undefined;
        }
        const response = await fetch(providerUrl, {
          method: "POST",
          body: JSON.stringify({ model, inputTokens: task.data.inputTokens }),
        });
        const answer = {
          status: response.status,
          body: (await response.json()) as unknown,
        } as Answer;
        const result = readAnswer(answer, task.data);
        if ("failure" in result) {
          throw Object.assign(new Error(), result.failure);
        }
        return result.output;
      },
    );
  }
}

export function producers(boss: PgBoss, startedAt: Date): Loop {
  async function sendOneSecond() {
    const second = (Date.now() - startedAt.getTime()) / 1000;
    for (const queue of DEMO_QUEUES) {
      const tasks = arrivals(queue, second).map((data) => ({ data }));
      if (tasks.length > 0) {
        await boss.insert(queue.name, tasks).catch(unlessRefused);
      }
    }
  }
  return { name: "demo producers", restSeconds: 1, step: sendOneSecond };
}

function unlessRefused(error: unknown) {
  if (errorCode(error) !== SHED_REFUSAL_CODE) {
    throw error;
  }
}
