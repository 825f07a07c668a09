#!/usr/bin/env node
import { buildCommand, buildConsole } from "../scripts/prepare.js";
import { root } from "../scripts/run.js";

buildCommand();
if (process.argv[2] === "start") {
  buildConsole();
}

const { main } = await import("../dist/cli.js");
await main(root);
