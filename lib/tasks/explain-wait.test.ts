import { expect, it } from "vitest";
import { createControl } from "@/lib/controls/create-control";
import { collect } from "@/lib/ledger/collect";
import { attachedWorld } from "@/test/world";

it("says why a task has not started, whatever holds it", async () => {
  const world = await attachedWorld();
  const { boss } = world;
  const why = async (id) => (await world.task(id)).waitingBecause;
  const control = (kind, name) =>
    world.run(
      createControl,
      { kind, target: { queue: "work" }, reason: "outage" },
      { name, role: "operator" },
    );

  const first = await boss.send("work", {}, { retryLimit: 1, retryDelay: 5430 });
  expect(await why(first)).toBe(
    "It is ready, and has waited longest in its queue. No worker is running anything from this queue just now.",
  );
  await boss.fetch("work");
  expect(await why(first)).toBeNull();

  const { child } = await boss.flow([
    { ref: "parent", name: "work" },
    { ref: "child", name: "work", dependsOn: ["parent"] },
  ]);
  expect(await why(child)).toContain("depends on other tasks");
  const second = await boss.send("work", {});
  expect(await why(second)).toBe("It is ready, behind 1 task. Workers are busy with 1.");

  await boss.fail("work", first);
  expect(await why(first)).toBe("Its last attempt failed. It is backing off for another 1h 30m.");
  expect(await why(await boss.send("work", {}, { startAfter: 36_059 }))).toBe(
    "Its producer scheduled it to start in 10h.",
  );

  await collect(world.database, new Date(Date.now() + 600_000));
  expect(await why(second)).toMatch(/The queue is stalled\. .* no worker is taking any\.$/);

  await control("shed", "grace");
  expect(await why(await boss.send("work", {}))).toContain("The shed set by grace deferred it.");
  await control("pause", "ada");
  expect(await why(second)).toBe("It is ready, but its queue is paused by ada.");
});
