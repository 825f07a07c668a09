import { defineConfig } from "@playwright/test";
import { findChromium } from "./scripts/test-programs.js";

export default defineConfig({
  testDir: "e2e",
  forbidOnly: true,
  workers: 2,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    viewport: { width: 1440, height: 900 },
    launchOptions: {
      executablePath: await findChromium(),
      // A page is closed before emulating a GPU, or optimising its scripts, has repaid the time.
      args: ["--disable-gpu", "--js-flags=--max-opt=1"],
    },
  },
});
