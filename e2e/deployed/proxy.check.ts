import { execFileSync } from "node:child_process";
import { test as base, expect } from "@playwright/test";
import { createDatabase } from "../../test/databases";
import { freePort, startCluster } from "../../test/postgres-cluster";
import { startHttpReceiver } from "../../test/receivers";
import { startIdentityProvider } from "../support/identity-provider";
import { signIn } from "../support/site";
import { runSpillway, startSpillway } from "../support/spillway";
import { requireNginxPrograms, startNginx } from "./nginx";

const PREFIX = "/spillway";
const QUEUE = "mail/send.now";

const test = base.extend({
  ignoreHTTPSErrors: true,

  // eslint-disable-next-line no-empty-pattern -- Playwright requires a pattern here.
  async deployment({}, use) {
    const programs = requireNginxPrograms();
    const [port, spillwayPort] = [await freePort(), await freePort()];
    const url = `https://127.0.0.1:${port}${PREFIX}`;
    execFileSync(process.execPath, ["scripts/build.js"], {
      env: { ...process.env, SPILLWAY_BASE_PATH: PREFIX },
      stdio: "inherit",
    });

    const stops = [];
    try {
      const cluster = await startCluster();
      stops.unshift(cluster.remove);
      const provider = await startIdentityProvider(url);
      const receiver = await startHttpReceiver();
      const nginx = startNginx({ programs, port, spillwayPort });
      stops.unshift(provider.stop, receiver.close, nginx.stop);
      const env = {
        DATABASE_URL: await createDatabase(cluster.url),
        SPILLWAY_BASE_PATH: PREFIX,
        SPILLWAY_BEHIND_PROXY: "true",
        SPILLWAY_OIDC_NAME: "Acme",
        SPILLWAY_OIDC_ROLES: "staff=viewer",
        ...provider.env,
      };
      const spillway = await startSpillway(env, spillwayPort);
      stops.unshift(spillway.stop);
      await use({ url, env, spillway, nginx, provider, receiver });
    } finally {
      for (const stop of stops) {
        await stop();
      }
    }
  },
});

test("behind nginx with TLS, nothing leaves the path prefix", async ({
  page,
  context,
  deployment: { url, env, spillway, nginx, provider, receiver },
}) => {
  const { origin } = new URL(url);
  const dialog = page.getByRole("dialog");
  const button = (name) => page.getByRole("button", { name, exact: true });
  const pageErrors = [];
  page.on("pageerror", (error) => pageErrors.push(error.message));
  async function api(method, path, data = undefined, headers = { origin }) {
    const response = await page.request.fetch(`${url}/api/v1${path}`, { method, data, headers });
    await expect(response).toBeOK();
    return response.json();
  }
  async function bearer(role) {
    const { token } = await api("POST", "/tokens", { name: role, role });
    return { authorization: `Bearer ${token}` };
  }

  await test.step("the printed address, the probes and doctor", async () => {
    expect(new URL(spillway.url).pathname).toBe(PREFIX);
    await expect(await page.request.get(`${url}/api/live`)).toBeOK();
    await expect(await page.request.get(`${url}/api/health`)).toBeOK();
    const trusting = { ...env, NODE_EXTRA_CA_CERTS: nginx.certificate };
    const doctor = await runSpillway(["doctor"], { ...trusting, SPILLWAY_URL: url });
    expect(doctor.stdout).toContain(`ok    Spillway answers at ${url}`);
    const start = await runSpillway(["start", "--port", "0"], { ...env, SPILLWAY_URL: origin });
    expect(start.stderr).toContain("must end in the path prefix");
  });

  await test.step("a password leads back to the page asked for, with cookies of its own", async () => {
    await signIn(page, url, spillway.accounts.admin, "/tasks?state=dead");
    await expect(page).toHaveURL(`${url}/tasks?state=dead`);
    const cookies = await context.cookies();
    expect(cookies.map(({ name }) => name)).toContain("__Secure-spillway.spillway.session");
    expect(cookies.filter(({ path, secure }) => path !== PREFIX || !secure)).toEqual([]);
    expect((await page.goto(url)).headers()["content-security-policy"]).toContain("nonce-");
  });

  const task = await test.step("a producer gets a status link that works", async () => {
    await api("PUT", `/queues/${encodeURIComponent(QUEUE)}/definition`, {}, await bearer("worker"));
    const large = { queue: QUEUE, payload: { text: "x".repeat(2_000_000) } };
    const headers = await bearer("producer");
    const refused = await page.request.post(`${url}/api/v1/tasks`, { data: large, headers });
    expect(await refused.text(), "the refusal is not nginx's").toContain("this queue takes");
    const accepted = await api("POST", "/tasks", { queue: QUEUE, payload: {} }, headers);
    expect(accepted.statusUrl).toContain(`${url}/status/`);
    const polled = page.waitForResponse((response) => response.url().includes("/api/status/"));
    await page.goto(accepted.statusUrl);
    expect((await polled).status()).toBe(200);
    return accepted;
  });

  await test.step("every section opens, and links only within the prefix", async () => {
    await page.goto(url);
    await expect(button("Sign out")).toBeVisible();
    const hrefs = (selector) =>
      page.locator(selector).evaluateAll((links) => links.map(({ href }) => href));
    const sections = new Set(await hrefs("nav a"));
    expect(sections.size).toBeGreaterThan(10);
    for (const section of sections) {
      await page.goto(section);
      await expect(page.getByRole("heading", { level: 1 })).toBeVisible();
      await expect(page.getByRole("status", { name: "Loading" })).toHaveCount(0);
      expect((await hrefs("[href]")).filter((href) => !href.startsWith(url))).toEqual([]);
    }
  });

  await test.step("a queue is paused, and a task's status is shared", async () => {
    await page.goto(url);
    await page.getByRole("table").getByRole("link", { name: QUEUE }).click();
    await page.getByRole("button", { name: `Pause processing: ${QUEUE}` }).click();
    await dialog.getByLabel("Reason").fill("Provider is down");
    await dialog.getByRole("button", { name: "Pause processing" }).click();
    await page.reload();
    await expect(page.getByRole("region", { name: "Verdict" })).toContainText("Paused by");

    await page.goto(`${url}/tasks/${task.id}`);
    await button("Status link").click();
    await button("Create link").click();
    const link = await dialog.getByLabel("Status link", { exact: true }).inputValue();
    expect(link).toContain(`${url}/status/`);
    expect((await page.goto(link)).status()).toBe(200);
  });

  await test.step("a file is saved, and one is read in a web worker", async () => {
    await page.goto(`${url}/timeline`);
    const saving = page.waitForEvent("download");
    await button("Export Markdown").click();
    expect((await saving).suggestedFilename()).toMatch(/\.md$/);

    await page.goto(`${url}/capacity?serviceSeconds=18&waitTargetSeconds=5`);
    await button("File").click();
    const trace = "time\n2026-01-01T00:00:00Z\n2026-01-01T00:00:10Z\n";
    const file = { name: "a.csv", mimeType: "text/csv", buffer: Buffer.from(trace) };
    await page.getByLabel("Trace file").setInputFiles(file);
    await button("Plan").click();
    await expect(page.getByRole("heading", { name: /^\d+ workers?$/ })).toBeVisible();
  });

  await test.step("alerts, metrics and the OpenAPI document", async () => {
    const channel = { kind: "webhook", url: receiver.url };
    const added = await api("POST", "/destinations", { name: "pager", channel });
    await api("POST", `/destinations/${added.id}/test`);
    await expect.poll(() => receiver.requests[0]?.raw).toContain(`"${spillway.url}/alerts`);
    expect(await (await page.request.get(`${url}/metrics`)).text()).toContain(QUEUE);
    const document = await (await page.request.get(`${url}/api/openapi.json`)).json();
    expect(document.servers).toEqual([{ url: PREFIX }]);
  });

  await test.step("a session that ends leads to signing in, and single sign-on back", async () => {
    provider.accounts.ada = { email: "ada@acme.example", email_verified: true, groups: ["staff"] };
    provider.accounts.bob = { email: "bob@acme.example", email_verified: true, groups: [] };
    async function signOnAs(account) {
      await button("Continue with Acme").click();
      await page.getByLabel("Account").fill(account);
      await button("Continue").click();
    }
    await page.goto(`${url}/workers`);
    await expect(button("Sign out")).toBeVisible();
    await context.clearCookies();
    await expect(page).toHaveURL(`${url}/sign-in?next=%2Fworkers`);
    await signOnAs("stranger");
    await expect(page.getByText("Single sign-on did not finish")).toBeVisible();
    await signOnAs("ada");
    await expect(page).toHaveURL(`${url}/workers`);
    await button("Sign out").click();
    await expect(page).toHaveURL(/\/spillway\/sign-in/);
    await context.clearCookies();
    await signOnAs("bob");
    await expect(page.getByText("None of your groups")).toBeVisible();

    await signIn(page, url, spillway.accounts.admin, "/sign-in?next=/../elsewhere");
    await expect(page).toHaveURL(url);
  });

  const outside = nginx.requestedPaths().filter((path) => !/^\/spillway([/?]|$)/.test(path));
  expect(outside).toEqual([]);
  expect(pageErrors).toEqual([]);
});
