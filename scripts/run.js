import { spawnSync } from "node:child_process";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/**
 * Runs a program from the project's root, and ends this process if it fails.
 * Its output goes to stderr, because stdout belongs to the `spillway` command that follows a build.
 */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, {
    cwd: root,
    stdio: ["ignore", process.stderr, process.stderr],
    env: {
      ...process.env,
      PATH: [path.join(root, "node_modules/.bin"), process.env.PATH].join(path.delimiter),
      ...env,
    },
  });
  if (status !== 0) {
    console.error(`\n${[program, ...args].join(" ")} failed. ${error?.message ?? ""}`);
    process.exit(status ?? 1);
  }
}
