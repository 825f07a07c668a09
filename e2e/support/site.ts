import { expect } from "@playwright/test";
import { createDatabase, startBoss, uniqueName } from "../../test/databases";
import { runSpillway, startSpillway } from "./spillway";

export const PASSWORD = "correct horse battery";

/** A database with plain pg-boss in it, and a Spillway process attached to it. */
export async function startSite(cluster, { version = "current" } = {}) {
  const databaseUrl = await createDatabase(cluster.url);
  const env = { DATABASE_URL: databaseUrl };
  const boss = await startBoss(databaseUrl, { version });
  let spillway = await startSpillway(env);
  const { url, accounts } = spillway;
  const created = await runSpillway(["token", "create", "--role", "admin", "--name", "test"], env);

  const site = {
    url,
    env,
    boss,
    databaseUrl,
    admin: accounts.admin,

    /** A request with an admin's token, unless `headers` are given. */
    async send(method, path, body = undefined, headers = undefined) {
      const response = await fetch(url + path, {
        method,
        headers: headers ?? { authorization: `Bearer ${created.stdout.trim()}` },
        body: typeof body === "object" ? JSON.stringify(body) : body,
        redirect: "manual",
      });
      const text = await response.text();
      const isJson = /json/.test(response.headers.get("content-type")) && text !== "";
      const { status } = response;
      return { status, headers: response.headers, text, body: isJson && JSON.parse(text) };
    },

    async api(method, path, body = undefined) {
      const response = await site.send(method, `/api/v1${path}`, body);
      expect(response.status, response.text).toBeLessThan(300);
      return response.body;
    },

    async figures(queue) {
      return (await site.api("GET", "/overview")).queues.find(({ name }) => name === queue);
    },

    async queue(options = {}, name = uniqueName("queue")) {
      await boss.createQueue(name, { retryLimit: 0, ...options });
      await expect.poll(() => site.figures(name)).toBeDefined();
      return name;
    },

    async untilState(id, state) {
      const read = async () => (await site.send("GET", `/api/v1/tasks/${id}`)).body.state;
      await expect.poll(read).toBe(state);
    },

    async deadLetter(queue, data = {}, error = { message: "boom" }) {
      const id = await boss.send(queue, data);
      await boss.fetch(queue);
      await boss.fail(queue, id, error);
      await site.untilState(id, "dead");
      return id;
    },

    async user(role) {
      const email = `${uniqueName(role)}@example.com`;
      const { id } = await site.api("POST", "/users", { email, role, password: PASSWORD });
      return { id, email, password: PASSWORD };
    },

    async token(role, queues = undefined) {
      return (await site.api("POST", "/tokens", { name: uniqueName(role), role, queues })).token;
    },

    async bearer(role, queues = undefined) {
      return { authorization: `Bearer ${await site.token(role, queues)}` };
    },

    stop: (signal = undefined) => spillway.stop(signal),
    async start() {
      spillway = await startSpillway(env, new URL(url).port);
      return spillway;
    },
    async close() {
      await boss.stop({ graceful: false });
      await spillway.stop();
    },
  };
  return site;
}

export async function signIn(page, url, { email, password }, path = "/") {
  await page.goto(url + path);
  await page.getByLabel("Email").fill(email);
  await page.getByLabel("Password").fill(password);
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByRole("button", { name: "Sign out" })).toBeVisible();
}
