import { DATABASE_CHECKS, SOURCE_CHECKS } from "./checks.js";
import { buildCommand, buildConsole, buildSdkTypes } from "./prepare.js";
import { run, runTogether } from "./run.js";
import { ensureTestPrograms, findMissingPackages, installWithApt } from "./test-programs.js";

const installing = installWithApt(await findMissingPackages());
buildCommand();
buildConsole();

// They take only the processor time that the tests leave while they wait.
const checking = runTogether(SOURCE_CHECKS, { lowPriority: true });
buildSdkTypes();
await installing;
await ensureTestPrograms();

// Each kind of test nearly fills two cores, so they gain nothing from running side by side.
for (const [program, ...args] of DATABASE_CHECKS) {
  run(program, args);
}
for (const script of ["test:unit", "test:e2e"]) {
  run("npm", ["run", "--silent", script]);
}

await checking;
console.error("The checks and the tests passed.");
