import { buildCommand, buildConsole, buildSdkTypes } from "./prepare.js";
import { runTogether } from "./run.js";

buildCommand();
buildConsole();
buildSdkTypes();

const checks = ["check:format", "check:lint", "check:types", "check:drift"];
await runTogether(checks.map((script) => ["npm", "run", "--silent", script]));
console.error("The checks passed.");
