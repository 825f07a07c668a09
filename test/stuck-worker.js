import { PgBoss } from "pg-boss";

/** A plain pg-boss worker that takes two tasks and never finishes them. */
const boss = new PgBoss({
  ...JSON.parse(process.argv[2]),
  instanceHeartbeatSeconds: 1,
  supervise: false,
});
await boss.start();
await boss.work("work", { batchSize: 2 }, () => {
  console.log("working");
  return new Promise(() => undefined);
});
