import { buildCommand, buildConsole, buildSdkTypes } from "./prepare.js";
import { run } from "./run.js";
import { ensureTestPrograms } from "./test-programs.js";

buildCommand();
await ensureTestPrograms();
buildSdkTypes();
buildConsole();

for (const script of [
  "check:format",
  "check:lint",
  "check:types",
  "check:drift",
  "test:unit",
  "test:e2e",
]) {
  console.error(`\n── ${script}`);
  run("npm", ["run", "--silent", script]);
}
