import { expect, test } from "./support/fixtures";

test("refreshes share an answer, but never a right to it, and other reads are fresh", async ({
  site,
}) => {
  const queue = await site.queue();
  const path = `/api/v1/overview?queue=${queue}`;
  const [viewer, operator, producer] = await Promise.all(
    ["viewer", "operator", "producer"].map((role) => site.bearer(role)),
  );
  const refresh = (caller) =>
    site.send("GET", path, undefined, { ...caller, "cache-control": "max-age=60" });

  const first = await refresh(viewer);
  await site.boss.send(queue, {});
  await expect.poll(async () => (await site.send("GET", path)).body.total.ready).toBe(1);
  expect((await refresh(operator)).body).toEqual(first.body);
  expect(first.body.total.ready).toBe(0);

  expect((await refresh(producer)).status).toBe(403);
  expect((await refresh({})).status).toBe(401);
});

test("a revoked token reads no error text from then on, and soon refreshes nothing", async ({
  site,
}) => {
  const { id, token } = await site.api("POST", "/tokens", { name: "revoked", role: "operator" });
  const headers = { authorization: `Bearer ${token}`, "cache-control": "max-age=1" };
  const statusOf = async (path) => (await site.send("GET", path, undefined, headers)).status;
  expect(await statusOf("/api/v1/overview")).toBe(200);

  await site.api("DELETE", `/tokens/${id}`);
  expect(await statusOf("/api/v1/dead-letters")).toBe(401);
  await expect.poll(() => statusOf("/api/v1/overview")).toBe(401);
});
