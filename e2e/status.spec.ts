import { expect, test } from "./support/fixtures";

test("an end user follows a task to its end, until the link is revoked", async ({ page, site }) => {
  const queue = await site.queue();
  const id = await site.boss.send(queue, { customer: "private payload" });
  const { path } = await site.api("POST", `/tasks/${id}/status-links`);
  const headline = page.getByRole("heading", { level: 1 });

  await page.goto(site.url + path);
  await expect(headline).toHaveText("Accepted");
  await site.boss.fetch(queue);
  await expect(headline).toHaveText("In progress");
  await site.boss.complete(queue, id);
  await expect(headline).toHaveText("Done");

  await site.api("DELETE", `/tasks/${id}/status-links`);
  await expect(headline).toHaveText("This link no longer works");
});

test("a failed task's status gives away no payload, error, cost or id", async ({ page, site }) => {
  const queue = await site.queue();
  const error = { message: "private error", model: "gpt-4o-mini", usage: { prompt_tokens: 1000 } };
  const id = await site.deadLetter(queue, { customer: "private payload" }, error);
  const { path } = await site.api("POST", `/tasks/${id}/status-links`);

  await page.goto(site.url + path);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Failed");
  const { text } = await site.send("GET", `/api${path}`, undefined, {});
  expect((await page.content()) + text).not.toMatch(
    new RegExp(`private|gpt-4o|0\\.00015|${id}|${queue}`),
  );
});
