import { expect, it } from "vitest";
import { createControl } from "@/lib/controls/create-control";
import { collect } from "@/lib/ledger/collect";
import { updateQueue } from "@/lib/policy/update-queue";
import { attachedWorld } from "@/test/world";
import { getOverview } from "./get-overview";
import { overview } from "./metrics.contract";

it("puts the worst queue and class first, each judged by its own wait target", async () => {
  const world = await attachedWorld({ queues: { chat: {}, empty: {}, held: {}, imports: {} } });
  await world.run(updateQueue, { name: "chat", class: "interactive" });
  await world.run(updateQueue, { name: "imports", class: "batch" });
  await world.run(createControl, { kind: "pause", target: { queue: "held" }, reason: "outage" });
  for (const queue of ["chat", "imports"]) {
    await world.boss.insert(
      queue,
      Array.from({ length: 16 }, () => ({})),
    );
    await world.boss.fetch(queue);
  }
  await collect(world.database, new Date(Date.now() + 45_000));

  const { queues, classes, total } = overview.parse(await world.run(getOverview));
  expect(queues).toMatchObject([
    { name: "chat", verdict: "falling_behind", trouble: "waiting", ready: 15 },
    { name: "held", verdict: "paused" },
    { name: "imports", verdict: "absorbing", ready: 15 },
    { name: "empty", verdict: "idle", costUsd: null, retryRate: null, run: { p50: null } },
  ]);
  expect(classes).toMatchObject([
    { name: "interactive", verdict: "falling_behind" },
    { name: "operational", verdict: "paused" },
    { name: "batch", verdict: "absorbing" },
    { name: "experimental", verdict: "idle" },
  ]);
  expect(total).toMatchObject({ ready: 30, oldestReadySeconds: queues[0].oldestReadySeconds });
  expect(await world.run(getOverview, { class: "batch" })).toMatchObject({
    total: { ready: 15 },
    classes: [{ name: "batch" }],
    queues: [{ name: "imports" }],
  });
});
