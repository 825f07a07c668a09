import { expect, test } from "./support/fixtures";

test("with the database down pages say so, and they recover by themselves", async ({
  page,
  context,
  ownSite: site,
  visit,
}) => {
  const queue = await site.queue();
  await visit(`/queues/${queue}`);
  await expect(page.getByRole("link", { name: "Depth: 0" })).toBeVisible();

  site.cluster.stop();
  const notice = page.getByText("Spillway cannot reach its database. What you see is out of date.");
  await expect(notice).toBeVisible();
  await expect(page.getByText("Offline")).toBeVisible();
  const openedDuringOutage = await context.newPage();
  await openedDuringOutage.goto(`${site.url}/tasks`);
  await expect(openedDuringOutage.getByText("cannot reach its database")).toBeVisible();
  expect((await site.send("GET", "/api/health")).status).toBe(503);

  site.cluster.start();
  await expect(() => site.boss.send(queue, {})).toPass();
  await expect(page.getByRole("link", { name: "Depth: 1" })).toBeVisible();
  await expect(notice).toBeHidden();
  await expect(openedDuringOutage.getByRole("heading", { name: "Tasks" })).toBeVisible();
  expect((await site.send("GET", "/api/health")).status).toBe(200);
});
