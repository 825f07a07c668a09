import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("..", import.meta.url));

/** Runs a program from the project's root, and ends this process if it fails. */
export function run(program, args, env = {}) {
  const { status, error } = spawnSync(program, args, optionsWith(env));
  requireSuccess([program, ...args], status, error);
}

/** The same, while this process goes on. */
export async function runBeside(program, args) {
  const [status] = await once(spawn(program, args, optionsWith({})), "exit");
  requireSuccess([program, ...args], status);
}

/** Output goes to stderr, because stdout belongs to the `spillway` command that follows a build. */
function optionsWith(env) {
  return {
    cwd: root,
    stdio: ["ignore", process.stderr, process.stderr],
    env: {
      ...process.env,
      PATH: [path.join(root, "node_modules/.bin"), process.env.PATH].join(path.delimiter),
      ...env,
    },
  };
}

function requireSuccess(command, status, error) {
  if (status !== 0) {
    console.error(`\n${command.join(" ")} failed. ${error?.message ?? ""}`);
    process.exit(status ?? 1);
  }
}
