#!/usr/bin/env node
import { existsSync } from "node:fs";
import path from "node:path";

const root = path.dirname(import.meta.dirname);

// A clone builds what has changed. A package is built already, and has no scripts.
if (existsSync(path.join(root, "scripts"))) {
  const { buildCommand, buildConsole } = await import("../scripts/prepare.js");
  buildCommand();
  if (process.argv[2] === "start") {
    buildConsole();
  }
}

const { main } = await import("../dist/cli.js");
await main(root);
