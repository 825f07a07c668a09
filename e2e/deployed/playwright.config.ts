import { defineConfig } from "@playwright/test";
import suite from "../../playwright.config";

/** These build and install for minutes, so `npm test` leaves them out. */
export default defineConfig({
  ...suite,
  projects: undefined,
  testDir: ".",
  testMatch: "*.check.ts",
  outputDir: "../../test-results",
  workers: 1,
  timeout: 30 * 60_000,
});
