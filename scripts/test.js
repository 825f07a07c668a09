import { buildCommand } from "./prepare.js";
import { run } from "./run.js";
import { ensureTestPrograms } from "./test-programs.js";

buildCommand();
await ensureTestPrograms();

// Each of these fills two cores, so they gain nothing from running side by side.
for (const script of ["check", "test:unit", "test:e2e"]) {
  run("npm", ["run", "--silent", script]);
}
