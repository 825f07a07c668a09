import { spawn } from "node:child_process";
import { once } from "node:events";

/** Starts the real `spillway` command. The server's zone is UTC, whatever the machine's is. */
function launch(args, env) {
  const child = spawn(process.execPath, ["bin/spillway.js", ...args], {
    env: { ...process.env, FORCE_COLOR: undefined, DATABASE_URL: "", TZ: "UTC", ...env },
  });
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => (output[stream] += text));
  }
  const ended = once(child, "close").then(([code]) => ({ code, ...output }));
  return { child, output, ended };
}

export function runSpillway(args, env, input = "") {
  const { child, ended } = launch(args, env);
  child.stdin.end(input);
  return ended;
}

export async function startSpillway(env, port = 0) {
  const { child, output, ended } = launch(["start", "--port", String(port)], env);
  await new Promise((resolve, reject) => {
    child.stdout.on("data", () => output.stdout.includes("Ctrl-C") && resolve());
    void ended.then(({ stderr }) => reject(new Error(`Spillway did not start:\n${stderr}`)));
  });
  const printed = [...output.stdout.matchAll(/(\w+) +email: (\S+) +password: (\S+)/g)];
  return {
    url: /running at (\S+)/.exec(output.stdout)[1],
    pid: child.pid,
    output,
    ended,
    accounts: Object.fromEntries(
      printed.map(([, role, email, password]) => [role, { email, password }]),
    ),
    stop(signal = "SIGINT") {
      child.kill(signal);
      return ended;
    },
  };
}
