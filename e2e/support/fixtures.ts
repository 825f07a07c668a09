import { test as base } from "@playwright/test";
import { startCluster } from "../../test/postgres-cluster";
import { signIn, startSite } from "./site";

export { expect } from "@playwright/test";

export const test = base.extend({
  /** Shared by the tests of one worker, each of which uses queues and users of its own. */
  site: [withSite, { scope: "worker", timeout: 120_000 }],

  /** For a test that stops Spillway or the database, or counts everything in it. */
  ownSite: withSite,

  /** Opens a path of the shared site, signed in as its admin. */
  async open({ page, site }, use) {
    await use((path) => signIn(page, site.url, site.admin, path));
  },

  /** What the browser's console has reported as an error. */
  async consoleErrors({ page }, use) {
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    await use(errors);
  },
});

// eslint-disable-next-line no-empty-pattern -- Playwright requires a pattern here.
async function withSite({}, use) {
  const cluster = await startCluster();
  try {
    const site = await startSite(cluster);
    await use({ ...site, cluster });
    await site.close();
  } finally {
    cluster.remove();
  }
}
