import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { expect, test } from "./support/fixtures";
import { signIn } from "./support/site";
import { startSpillway } from "./support/spillway";

test("with no database named, the demo runs, stops cleanly and resumes", async ({
  page,
  consoleErrors,
}) => {
  test.setTimeout(300_000);
  const env = { SPILLWAY_DATA_DIR: mkdtempSync(path.join(tmpdir(), "spillway-demo-")) };
  let demo = await startSpillway(env);
  const { accounts } = demo;
  const read = async (route) => (await page.request.get(`${demo.url}/api/v1${route}`)).json();

  try {
    expect(Object.keys(accounts)).toEqual(["admin", "operator", "viewer"]);
    await page.goto(`${demo.url}/sign-in`);
    await expect(page.getByText("Simulated demo.")).toBeVisible();
    await signIn(page, demo.url, accounts.operator);
    await expect(page.getByText("Simulated demo.")).toBeVisible();
    await expect(page.getByRole("region", { name: "Verdict" })).toContainText("catalogue/");

    const { queues, total } = await read("/overview?window=6h");
    expect(new Set(queues.map((queue) => queue.class)).size).toBe(4);
    expect(total.completed).toBeGreaterThan(5000);
    await expect
      .poll(async () => (await read("/overview?window=6h")).total.completed)
      .toBeGreaterThan(total.completed);

    const { items: letters } = await read("/dead-letters?limit=500");
    expect(new Set(letters.map(({ error }) => error.kind)).size).toBe(3);
    const { taskId } = letters.findLast(({ queue }) => queue.startsWith("calls/"));
    const data = { taskIds: [taskId], reason: "Trying it out" };
    await page.request.post(`${demo.url}/api/v1/replays`, { data, headers: { origin: demo.url } });
    await expect
      .poll(async () => (await read(`/tasks/${taskId}`)).attempts.at(-1).replay, {
        timeout: 90_000,
      })
      .toBe(1);
    expect(consoleErrors).toEqual([]);

    await page.goto("about:blank");
    const stopped = await demo.stop();
    expect(stopped.code).toBe(0);
    expect(stopped.stderr).not.toContain('"level"');
    demo = await startSpillway(env);
    expect((await read("/overview?window=6h")).total.completed).toBeGreaterThan(total.completed);
  } finally {
    await demo.stop();
    rmSync(env.SPILLWAY_DATA_DIR, { recursive: true });
  }
});
