import { buildCommand, buildConsole, buildSdkTypes } from "./prepare.js";
import { run, runBeside } from "./run.js";
import { ensureTestPrograms } from "./test-programs.js";

buildCommand();
await ensureTestPrograms();
buildConsole();

console.error("\n── check:lint, beside the other checks");
const linting = runBeside("npm", ["run", "--silent", "check:lint"]);
buildSdkTypes();
["check:format", "check:types", "check:drift"].forEach(runScript);
await linting;
["test:unit", "test:e2e"].forEach(runScript);

function runScript(script) {
  console.error(`\n── ${script}`);
  run("npm", ["run", "--silent", script]);
}
