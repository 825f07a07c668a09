import { expect, it } from "vitest";
import { getPayload } from "@/lib/tasks/get-payload";
import { attachedWorld } from "@/test/world";
import { eraseDeadLetter } from "./erase-dead-letter";
import { listDeadLetters } from "./list-dead-letters";
import { startReplay } from "./start-replay";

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
