import { PgBoss } from "pg-boss";
import { connect, TaskError } from "spillway/sdk";
import { guarded, plain } from "./tasks.js";

const { DATABASE_URL, OUTSIDE_URL, SPILLWAY_LISTEN } = process.env;
const onError = (error) => console.error(error.code, error.message);

async function outside(path, body) {
  const request = { method: "POST", body: JSON.stringify({ ...body, pid: process.pid }) };
  return (await fetch(OUTSIDE_URL + path, { ...request, headers: { connection: "close" } })).json();
}

const spillway = await connect({
  onError,
  listen: SPILLWAY_LISTEN !== "false",
  pgBoss: { max: 5, superviseIntervalSeconds: 1, monitorIntervalSeconds: 1 },
});
await spillway.work(
  guarded,
  async ({ name }, task) => {
    const { isPoisoned } = await outside("/start", { name, attempt: task.attempt });
    await task.step("draft", async () => {
      const { answer, isBad } = await outside("/call", { name, attempt: task.attempt });
      await task.usage(answer);
      await outside("/reported", { call: answer.id });
      if (isBad) {
        throw new Error("The answer is of no use.");
      }
    });
    await task.effect("reply", () => outside("/write", { name }), {
      check: () => outside("/check", { name }),
    });
    if (isPoisoned) {
      throw new TaskError("The task is poisoned.", { kind: "invalid" });
    }
  },
  { concurrency: 12 },
);

const boss = new PgBoss({ connectionString: DATABASE_URL, max: 3, supervise: false });
await boss.on("error", onError).start();
await boss.work(
  plain.queue,
  { localConcurrency: 5, pollingIntervalSeconds: 0.5, includeMetadata: true },
  async ([{ data, retryCount }]) => {
    const run = { name: data.name, attempt: retryCount + 1 };
    await outside("/start", run);
    const { answer, isBad } = await outside("/call", run);
    if (isBad) {
      throw new Error("The answer is of no use.");
    }
    return answer;
  },
);

console.log("ready");
