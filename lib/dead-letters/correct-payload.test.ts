import { describe, expect, it } from "vitest";
import { listAudit } from "@/lib/audit/list-audit";
import { jsonText } from "@/lib/core/json-text";
import { getPayload } from "@/lib/tasks/get-payload";
import { triageWorld } from "@/test/dead-letters";
import { correctPayload } from "./correct-payload";
import { eraseDeadLetter } from "./erase-dead-letter";
import { keepSecrets } from "./keep-secrets";

const ORIGINAL = '{"name": "Lovelase", "order": 1970670598291982290, "apiKey": "hunter2"}';

async function withDeadLetter(options = {}) {
  const queues = { graveyard: {}, work: { deadLetter: "graveyard", policy: "exclusive" } };
  const world = await triageWorld({ queues, ...options });
  const id = await world.boss.send("work", {});
  await world.sql("UPDATE pgboss.job SET data = $1", [ORIGINAL]);
  await world.failUntilDead("work", id);
  const correct = (text) =>
    world.run(correctPayload, { id, payload: jsonText(text), reason: "Typo" });
  return { world, id, correct };
}

describe("correcting a payload", () => {
  it.each(["11.1", "current"])(
    "on pg-boss %s keeps the original, long numbers and secrets",
    async (version) => {
      const { world, id, correct } = await withDeadLetter({ version });
      const shown = (await world.run(getPayload, { id })).payload.text;

      expect(await correct(shown.replace("Lovelase", "Lovelace"))).toMatchObject({ replayed: 1 });
      expect(await world.sql("SELECT id, data::text FROM pgboss.job")).toEqual([
        { id, data: ORIGINAL.replace("Lovelase", "Lovelace") },
      ]);
      await world.work();
      expect(await world.run(getPayload, { id })).toMatchObject({ original: { text: shown } });
      const { items } = await world.run(listAudit, { target: id });
      expect(items.map(({ action }) => action)).toEqual([
        "payload.view",
        "dead_letter.correct",
        "payload.view",
      ]);
      expect(JSON.stringify(items)).not.toContain("Lovela");
    },
  );

  it("drops the checkpoints and approvals of the old one, keeps effects, and can be erased", async () => {
    const { world, id, correct } = await withDeadLetter();
    const { step, effect, action, note } = world.database;
    const run = { taskId: id, name: "draft", runStartedAt: new Date(), result: "1" };
    await step.create({ data: { ...run, kind: "model", seconds: 1, completed: true } });
    await effect.create({ data: { ...run, key: "k", state: "done" } });
    const asked = { taskId: id, engineId: id, queue: "work", name: "send" };
    await action.create({ data: { ...asked, kind: "approval", state: "approved" } });

    await correct("{}");
    expect([
      await step.findFirst(),
      await effect.findFirst(),
      await action.findFirst(),
    ]).toMatchObject([{ result: null }, { result: "1" }, { state: "withdrawn" }]);
    await world.work(() => true);
    await world.run(eraseDeadLetter, { id, reason: "Asked to" });
    expect(await note.findMany()).toMatchObject([{ kind: "correction", payload: null }]);
  });

  it("changes nothing when it is no change, too large or cannot be replayed", async () => {
    const { world, id, correct } = await withDeadLetter();
    await world.database.definition.create({
      data: { queue: "work", policy: { maxPayloadBytes: 100 } },
    });
    await world.boss.send("work", {});
    const jobs = await world.sql("SELECT * FROM pgboss.job ORDER BY id");

    await expect(correct(ORIGINAL)).rejects.toThrow(/same as before/);
    await expect(correct(`"${"long".repeat(30)}"`)).rejects.toMatchObject({ status: 413 });
    await expect(correct("{}")).rejects.toThrow(/same key as a live task.*Nothing was changed/);
    expect(await world.sql("SELECT * FROM pgboss.job ORDER BY id")).toEqual(jobs);
    expect(await world.run(getPayload, { id })).toMatchObject({ original: null });
  });
});

describe("a masked value", () => {
  const original =
    '{"auth": {"id": 12345678901234567890}, "calls": [{"token": "a"}, {"token": "b"}]}';

  it("gets its real one back, at any depth", () => {
    expect(
      keepSecrets('{"calls":[{"token":"new"},{"token":"••••••••"}],"auth":"••••••••"}', original),
    ).toBe('{"calls":[{"token":"new"},{"token":"b"}],"auth":{"id": 12345678901234567890}}');
  });

  it.each([
    ['{"login": "••••••••"}', "payload.login"],
    ['{"calls": [{"token": "••••••••"}]}', "payload.calls.0.token"],
  ])("is refused where it has moved, as in %s", (edited, field) => {
    expect(() => keepSecrets(edited, original)).toThrow(`${field}: is masked`);
  });
});
