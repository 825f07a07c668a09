import { defineConfig } from "@playwright/test";
import { findChromium } from "./scripts/test-programs.js";

const OWN_SERVERS = /\/(chaos|demo)\.spec\.ts$/;

export default defineConfig({
  testDir: "e2e",
  forbidOnly: true,
  // Tests also wait, so there is one more worker than a small machine has cores.
  workers: 3,
  // Each wait has a limit of its own, which finds a hang. Their sum only tells the machine's speed.
  timeout: 15 * 60_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  // The first are long, and start their own servers. Run later, they would leave a `site` idling.
  projects: [{ testMatch: OWN_SERVERS }, { testIgnore: OWN_SERVERS }],
  use: {
    actionTimeout: 60_000,
    navigationTimeout: 60_000,
    // A pulsing placeholder is drawn sixty times a second.
    contextOptions: { reducedMotion: "reduce" },
    viewport: { width: 1440, height: 900 },
    launchOptions: {
      executablePath: await findChromium(),
      // A page is closed before emulating a GPU, or optimising its scripts, has repaid the time.
      args: ["--disable-gpu", "--js-flags=--max-opt=1"],
    },
  },
});
