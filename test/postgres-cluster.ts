import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { findPostgres } from "../scripts/test-programs.js";

/**
 * A throwaway PostgreSQL server. Its time zone is not UTC, so code that assumes so fails.
 * `prepare` gets the data folder before the first start.
 */
export async function startCluster({ prepare = undefined } = {}) {
  const programs = findPostgres();
  if (!programs) {
    throw new Error("PostgreSQL's server programs were not found. `npm test` installs them.");
  }
  const folder = mkdtempSync(path.join(tmpdir(), "spillway-test-"));
  const data = path.join(folder, "data");
  const port = await freePort();

  // PostgreSQL refuses to run as root.
  const asOwner = process.getuid?.() === 0 ? ["runuser", "-u", "nobody", "--"] : [];
  if (asOwner.length > 0) {
    execFileSync("chown", ["nobody", folder]);
  }
  function run(program, ...args) {
    const [command, ...rest] = [...asOwner, path.join(programs, program), "-D", data, ...args];
    execFileSync(command, rest, { cwd: folder, stdio: "pipe" });
  }

  const settings = [
    `port=${port}`,
    "listen_addresses=127.0.0.1",
    `unix_socket_directories=${folder}`,
    "fsync=off",
    "full_page_writes=off",
    "max_connections=300",
    "timezone=Asia/Kolkata",
  ];
  const options = settings.map((setting) => `-c ${setting}`).join(" ");
  const start = () => run("pg_ctl", "start", "-l", path.join(folder, "log"), "-o", options);
  const stop = (mode = "fast") => run("pg_ctl", "stop", "-m", mode);

  run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync");
  prepare?.(data);
  start();

  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    socketFolder: folder,
    start,
    stop,
    remove() {
      stop();
      rmSync(folder, { recursive: true });
    },
  };
}

export async function freePort() {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}
