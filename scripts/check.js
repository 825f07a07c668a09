import { DATABASE_CHECKS, SOURCE_CHECKS } from "./checks.js";
import { buildCommand, buildConsole, buildSdkTypes } from "./prepare.js";
import { runTogether } from "./run.js";

buildCommand();
buildConsole();
buildSdkTypes();

await runTogether([...SOURCE_CHECKS, ...DATABASE_CHECKS]);
console.error("The checks passed.");
