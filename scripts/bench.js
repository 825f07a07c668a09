import { generateClient, install } from "./prepare.js";
import { run } from "./run.js";

install();
generateClient();
run("tsx", ["bench/main.ts", ...process.argv.slice(2)]);
