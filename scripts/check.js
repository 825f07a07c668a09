import { DATABASE_CHECKS, SOURCE_CHECKS } from "./checks.js";
import { buildCommand, buildConsole, buildSdkTypes } from "./prepare.js";
import { finish, start } from "./run.js";

buildCommand();
buildConsole();
buildSdkTypes();

await finish([...SOURCE_CHECKS, ...DATABASE_CHECKS].map((check) => start(check)));
console.error("The checks passed.");
