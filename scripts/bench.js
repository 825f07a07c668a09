import { buildCommand, buildConsole } from "./prepare.js";
import { run } from "./run.js";

buildCommand();
buildConsole();
run("tsx", ["bench/main.ts", ...process.argv.slice(2)]);
