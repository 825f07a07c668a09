import { expect, it } from "vitest";
import { getPayload } from "@/lib/tasks/get-payload";
import { attachedWorld } from "@/test/world";
import { eraseDeadLetter } from "./erase-dead-letter";
import { listDeadLetters } from "./list-dead-letters";
import { startReplay } from "@/lib/replays/start-replay";

const reason = "the customer asked";

async function ledgerText(world) {
  const tables = await world.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'spillway'");
  const selects = tables.map(
    ({ tablename }) => `SELECT stored::text FROM spillway."${tablename}" stored`,
  );
  return JSON.stringify(await world.sql(selects.join(" UNION ALL ")));
}

it("leaves nothing of the payload or error in the ledger, and the task stays discarded", async () => {
  const world = await attachedWorld();
  const kept = await world.kill("work", { error: { message: "no answer for Grace" } });
  const id = await world.kill("work", {
    data: { patient: "Lovelace" },
    error: { message: "no answer for Lovelace" },
  });
  expect(await ledgerText(world)).toContain("Lovelace");

  await world.run(eraseDeadLetter, { id, reason });
  await world.reconcile();
  expect(await ledgerText(world)).not.toContain("Lovelace");
  expect(await world.task(id)).toMatchObject({ state: "discarded", attemptCount: 1 });
  expect(await world.queue()).toMatchObject({ dead: 1 });
  expect((await world.run(listDeadLetters)).items).toMatchObject([
    { taskId: kept, error: { message: "no answer for Grace" } },
  ]);
  expect(await world.run(startReplay, { taskIds: [id], reason })).toMatchObject({
    skipped: [{ because: "not_dead" }],
  });

  await world.boss.deleteJob("work", id);
  await expect(world.run(getPayload, { id })).rejects.toMatchObject({ status: 410 });
});

it("refuses a task that is being replayed or is not dead, and anyone but an admin", async () => {
  const world = await attachedWorld();
  const id = await world.kill();
  const erase = (actor = undefined) => world.run(eraseDeadLetter, { id, reason }, actor);
  await expect(erase({ name: "ops", role: "operator" })).rejects.toMatchObject({ status: 403 });

  await world.run(startReplay, { taskIds: [id], reason });
  await expect(erase()).rejects.toMatchObject({ status: 409 });
  await world.collect();
  await expect(erase()).rejects.toMatchObject({ status: 409 });
  expect(await world.database.deadLetter.count()).toBe(1);
});

it("erases what the task's steps, effects, progress and approvals kept, and no other task's", async () => {
  const world = await attachedWorld();
  async function killWith(text) {
    const taskId = await world.kill();
    const { step, effect, progress, action } = world.database;
    const run = { taskId, name: "draft", runStartedAt: new Date(), result: text };
    await step.create({ data: { ...run, kind: "model", seconds: 1, completed: true } });
    await effect.create({ data: { ...run, key: "k", state: "done" } });
    await progress.create({ data: { taskId, label: text, output: text } });
    const asked = { taskId, engineId: taskId, queue: "work", name: "send", details: text };
    await action.create({ data: { ...asked, kind: "approval", state: "approved" } });
    return taskId;
  }
  await killWith("Hopper");
  const id = await killWith("Lovelace");

  await world.run(eraseDeadLetter, { id, reason });
  const text = await ledgerText(world);
  expect(text).not.toContain("Lovelace");
  expect(text.match(/Hopper/g)).toHaveLength(5);
  expect(await world.task(id)).toMatchObject({ effects: [{ key: "k", state: "done" }] });
});
