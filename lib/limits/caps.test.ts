import { describe, expect, it } from "vitest";
import { createControl } from "@/lib/controls/create-control";
import { applyPolicy } from "@/lib/policy/apply-policy";
import { attachedWorld } from "@/test/world";

const QUEUES = { work: {}, other: { partition: true }, free: {} };

async function cappedWorld(policy) {
  const world = await attachedWorld({ queues: QUEUES });
  await world.run(applyPolicy, { policy });
  await Promise.all(Object.keys(QUEUES).map((queue) => world.sendMany(30, queue)));
  const take = async (queue, boss = world.boss) => boss.fetch(queue, { batchSize: 20 });
  return { world, take };
}

describe("a cap binds plain pg-boss workers", () => {
  it("of a queue, in one batch and as tasks end", async () => {
    const { world, take } = await cappedWorld({ queues: { work: { concurrency: 3 } } });
    const first = await take("work");
    expect([first.length, (await take("work")).length, (await take("other")).length]).toEqual([
      3, 0, 20,
    ]);
    await world.boss.complete("work", first[0]);
    expect(await take("work")).toHaveLength(1);
    expect(await world.queue()).toMatchObject({ running: 3, ready: 26, attempts: 1 });
  });

  it("of a class, over its queues and with many fetching at once", async () => {
    const { world, take } = await cappedWorld({
      classes: { batch: { concurrency: 5 } },
      queues: { work: { class: "batch" }, other: { class: "batch" } },
    });
    const clients = await Promise.all([1, 2, 3, 4].map(() => world.client()));
    for (let round = 0; round < 5; round++) {
      const fetches = clients.flatMap((boss) =>
        ["work", "other"].map((queue) => boss.fetch(queue, { batchSize: 2 })),
      );
      const jobs = (await Promise.all(fetches)).flat();
      // A fetch that cannot get its turn in time comes back empty.
      jobs.push(...(await take("work")), ...(await take("other")));
      expect(jobs).toHaveLength(5);
      await Promise.all(jobs.map((job) => world.boss.complete(job.name, job)));
    }
    expect(await take("free")).toHaveLength(20);
  });

  it("and an override of it reverts with Spillway down", async () => {
    const { world, take } = await cappedWorld({ queues: { work: { concurrency: 2 } } });
    const override = { kind: "override", target: { queue: "work" }, limit: "concurrency" };
    await world.run(createControl, { ...override, value: 6, forSeconds: 600, reason: "test" });
    const jobs = await take("work");
    expect(jobs).toHaveLength(6);
    await world.sql("UPDATE spillway.control SET expires_at = now()");
    await world.boss.complete("work", jobs);
    expect(await take("work")).toHaveLength(2);
  });
});
