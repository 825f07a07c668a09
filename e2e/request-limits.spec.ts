import { expect, test } from "./support/fixtures";
import { startSpillway } from "./support/spillway";

const PROBLEM = "application/problem+json";

test("a caller over the request rate is told to wait, and nobody else is", async ({ site }) => {
  const replica = await startSpillway({ ...site.env, SPILLWAY_REQUESTS_PER_SECOND: "1" });
  const ask = (path, headers = {}) => fetch(replica.url + path, { headers });
  async function floodUntilRefused(path, headers = {}) {
    let refusal;
    const flood = async () => {
      const answers = await Promise.all(Array.from({ length: 8 }, () => ask(path, headers)));
      return (refusal = answers.find(({ status }) => status === 429));
    };
    await expect.poll(flood, path).toBeDefined();
    expect(refusal.headers.get("content-type"), path).toBe(PROBLEM);
    expect(refusal.headers.get("retry-after"), path).toMatch(/^[123]$/);
    expect((await refusal.json()).detail, path).toContain("the most is 3 in 3 seconds");
  }

  try {
    const [greedy, other] = [await site.bearer("viewer"), await site.bearer("viewer")];
    await floodUntilRefused("/api/v1/freshness", greedy);
    for (const path of [
      "/api/v1/freshness",
      "/api/status/unknown",
      "/api/auth/csrf",
      "/api/openapi.json",
      "/api/nowhere",
      "/sign-in",
    ]) {
      await floodUntilRefused(path);
    }
    expect((await ask("/api/v1/freshness", other)).status).toBe(200);
    expect((await ask("/api/health")).status).toBe(200);
    await expect.poll(async () => (await ask("/api/v1/freshness", greedy)).status).toBe(200);
  } finally {
    await replica.stop("SIGKILL");
  }
});

test("signing in has the same limits on its body as the API", async ({ site }) => {
  const json = { "content-type": "application/json" };
  for (const [body, headers, status] of [
    [`email=${"x".repeat(300_000)}`, { "content-type": "application/x-www-form-urlencoded" }, 413],
    [`{"email":${"[".repeat(200)}${"]".repeat(200)}}`, json, 400],
    ["{ not json", json, 400],
  ]) {
    const answer = await site.send("POST", "/api/auth/callback/credentials", body, headers);
    expect(answer.headers.get("content-type")).toBe(PROBLEM);
    expect(answer.body).toMatchObject({ status, errors: [{ field: "body" }] });
  }
});

test("no list gives a page of more than 500", async ({ site }) => {
  const { paths } = (await site.send("GET", "/api/openapi.json")).body;
  const lists = Object.entries(paths).filter(([, { get }]) =>
    get?.parameters.some(({ name }) => name === "after"),
  );
  expect(lists.length).toBeGreaterThan(10);
  for (const [path, { get }] of lists) {
    const limit = get.parameters.find(({ name }) => name === "limit");
    expect.soft(limit?.schema.maximum, path).toBe(500);
  }
});
