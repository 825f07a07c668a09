import { PgBoss } from "pg-boss";
import { log } from "@/lib/core/log";
import { runLoop } from "@/lib/core/loop";
import { DAY } from "@/lib/core/time";
import type { Database } from "@/lib/db/client";
import { engineSchema } from "@/lib/engine/schema";
import { syncQueues } from "@/lib/engine/sync-queues";
import { feedHistory } from "./feed-history";
import { producers, startWorkers } from "./live-traffic";
import { startMockProvider } from "./mock-provider";
import { DEAD_LETTER_QUEUE, DEMO_QUEUES, RETRY_DELAY_SECONDS, RETRY_LIMIT } from "./scenario";

/** Runs the demo's traffic on the embedded database until `signal`. Returns what winds it down. */
export async function startDemo(database: Database, connectionString: string, signal: AbortSignal) {
  const boss = new PgBoss({ connectionString, schema: engineSchema(), backend: "pglite", max: 4 });
  boss.on("error", (error) => log.warn({ err: error }, "the demo's pg-boss reported an error"));
  await boss.start();

  const startedAt = new Date();
  if ((await database.taskCount.count()) === 0) {
    console.error("Preparing the demo's history, which takes about half a minute…");
    await createQueues(database, boss);
    await feedHistory(database, boss, startedAt, signal);
  }

  const provider = await startMockProvider();
  await startWorkers(boss, provider.url);
  const producing = runLoop(producers(boss, startedAt), signal);

  return async () => {
    await producing;
    provider.hurry();
    await boss.stop({ timeout: 5000 });
    await provider.close();
  };
}

async function createQueues(database: Database, boss: PgBoss) {
  await boss.createQueue(DEAD_LETTER_QUEUE);
  for (const { name } of DEMO_QUEUES) {
    await boss.createQueue(name, {
      retryLimit: RETRY_LIMIT,
      retryDelay: RETRY_DELAY_SECONDS,
      deadLetter: DEAD_LETTER_QUEUE,
      expireInSeconds: 120,
      deleteAfterSeconds: DAY,
    });
  }
  await syncQueues(database);
  for (const { name, class: className, waitTargetSeconds } of DEMO_QUEUES) {
    await database.queue.update({ where: { name }, data: { className, waitTargetSeconds } });
  }
}
