import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["{lib,components}/**/*.test.ts"],
    globalSetup: "test/global-setup.ts",
    setupFiles: "test/seed-properties.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000 } },
    unstubEnvs: true,
    // The drills mostly wait, so there is one more worker than a small machine has cores.
    maxWorkers: 3,
    // Loading Prisma and pg-boss afresh for each file would add minutes.
    isolate: false,
  },
});
