import { expect } from "vitest";

/** Puts a plain worker with this lane in pg-boss's registry. The queue must be empty: it fetches once. */
export async function registerLane(world, lane, queue = "work") {
  const boss = await world.client({ instanceHeartbeatSeconds: 1 });
  const id = await boss.work(queue, { ...lane, pollingIntervalSeconds: 3600 }, async () => {});
  const registered = "SELECT FROM pgboss.instance WHERE workers @> $1";
  await expect.poll(() => world.sql(registered, [JSON.stringify([{ id }])])).toHaveLength(1);
  return boss;
}
