import fc from "fast-check";
import { expect, it } from "vitest";
import { uninstall } from "@/lib/ledger/uninstall";
import { ADMIN, attachedWorld } from "@/test/world";
import { createControl } from "./create-control";
import { liftControl } from "./lift-control";
import { releasePace } from "./release-pace";
import { settleControls } from "./settle-controls";

/** At one task a minute, no test is slow enough to earn another by waiting. */
async function slowWorld(options = {}) {
  const world = await attachedWorld(options);
  await world.database.policy.updateMany({ data: { releasePerMinute: 1 } });
  return Object.assign(world, {
    shed: (more = {}) =>
      world.run(createControl, {
        kind: "shed",
        target: { class: "operational" },
        reason: "flood",
        ...more,
      }),
    async sendInTurn(count, queue = "work") {
      const ids = [];
      while (ids.length < count) {
        ids.push(await world.boss.send(queue, {}, { retentionSeconds: 3600 }));
      }
      await world.collect();
      return ids;
    },
    take: async (queue = "work") =>
      (await world.boss.fetch(queue, { batchSize: 100 })).map(({ id }) => id),
    settle: () => Promise.all([1, 2, 3].map(() => settleControls(world.database))),
    passMinute: () => world.sql("UPDATE spillway.release SET used_until = used_until - 60"),
  });
}

it("keeps to its rate, and reaches it, however the ticks fall", () => {
  const gaps = fc.array(fc.double({ min: 0, max: 1, noNaN: true }), {
    maxLength: 300,
    size: "max",
  });
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 100_000 }), gaps, (perMinute, ticks) => {
      const start = 1_800_000_000;
      let [now, usedUntil, released] = [start, 0, 0];
      for (const gap of [0, ...ticks]) {
        now += gap;
        const { allowed, usedUntilAfter } = releasePace(perMinute, usedUntil, now);
        usedUntil = allowed > 0 ? usedUntilAfter(allowed) : usedUntil;
        released += allowed;
      }
      const earned = ((now - start + 1) * perMinute) / 60;
      expect(Math.abs(released - earned)).toBeLessThan(1.2);
    }),
  );
});

it.each(["current", "11.1"])(
  "on pg-boss %s, releases oldest first at each queue's rate, whoever asks",
  async (version) => {
    const world = await slowWorld({ version, queues: { work: {}, other: {} } });
    const { id } = await world.shed();
    const [first, second, ...rest] = await world.sendInTurn(5);
    const [other] = await world.sendInTurn(2, "other");
    await world.run(liftControl, { id });
    await world.settle();
    expect([await world.take(), await world.take("other")]).toEqual([[first], [other]]);
    expect((await world.task(second)).waitingBecause).toContain("being released");

    await world.passMinute();
    await world.settle();
    expect(await world.take()).toEqual([second]);
    await uninstall(world.database, ADMIN);
    expect((await world.take()).sort()).toEqual(rest.sort());
  },
);

it("releases an expiring shed's tasks gradually, and leaves each a start of its own", async () => {
  const world = await slowWorld();
  const { expiresAt } = await world.shed({ forSeconds: 3 });
  const [first, second, third] = await world.sendInTurn(3);
  await world.settle();
  expect(await world.queue()).toMatchObject({ deferred: 3 });

  const expiries = () =>
    world.settle().then(() => world.database.audit.count({ where: { action: "control.expire" } }));
  await expect.poll(expiries).toBe(1);
  await world.reconcile();
  expect(await world.take()).toEqual([first]);
  expect(await world.queue()).toMatchObject({ deferred: 2, scheduled: 0 });

  // Were Spillway to stop now, the rest would start about when their release would have ended.
  const { startAfter, keepUntil } = await world.boss.getJobById("work", third);
  expect(startAfter - expiresAt).toBeLessThan(4 * 60_000);
  expect(keepUntil - startAfter).toBe(3_600_000);
  await world.passMinute();
  await world.settle();
  expect(await world.take()).toEqual([second]);
});
