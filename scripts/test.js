import { buildCommand } from "./prepare.js";
import { run, runTogether } from "./run.js";
import { ensureTestPrograms } from "./test-programs.js";

buildCommand();
await ensureTestPrograms();

// The database tests mostly wait, so the build and the checks take the processor time they leave.
await runTogether([
  ["npm", "run", "--silent", "test:unit"],
  ["nice", "npm", "run", "--silent", "check"],
]);
run("npm", ["run", "--silent", "test:e2e"]);
