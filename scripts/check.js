import { buildCommand, buildConsole, buildSdkTypes } from "./prepare.js";
import { run } from "./run.js";

buildCommand();
buildConsole();
buildSdkTypes();

for (const script of ["check:format", "check:lint", "check:types", "check:drift"]) {
  run("npm", ["run", "--silent", script]);
  console.error(`── ${script} passed`);
}
