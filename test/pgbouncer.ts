import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { requireProgram } from "../scripts/test-programs.js";
import { freePort } from "./postgres-cluster";

/** PgBouncer in transaction mode, in front of the database at `databaseUrl`. */
export async function startPgBouncer(databaseUrl, { poolSize = 20 } = {}) {
  const program = requireProgram("pgbouncer");
  const url = new URL(databaseUrl);
  const port = await freePort();
  const folder = mkdtempSync(path.join(tmpdir(), "spillway-test-"));
  const settings = `
    [databases]
    * = host=${url.hostname} port=${url.port} user=${url.username}
    [pgbouncer]
    listen_addr = 127.0.0.1
    listen_port = ${port}
    unix_socket_dir =
    auth_type = any
    pool_mode = transaction
    default_pool_size = ${poolSize}
    server_login_retry = 1`;
  writeFileSync(path.join(folder, "pgbouncer.ini"), settings.replace(/^ +/gm, ""));
  chmodSync(folder, 0o755);
  // It refuses to run as root.
  const asOwner = process.getuid?.() === 0 ? ["--user", "nobody"] : [];

  let kill;
  async function start() {
    const child = spawn(program, [...asOwner, "pgbouncer.ini"], { cwd: folder });
    const ended = once(child, "close");
    kill = () => (child.kill("SIGKILL"), ended);
    let log = "";
    await new Promise((resolve, reject) => {
      child.stderr.on("data", (text) => (log += text).includes("process up") && resolve());
      void ended.then(() => reject(new Error(`PgBouncer did not start:\n${log}`)));
    });
    child.stderr.removeAllListeners("data").resume();
  }
  await start();

  url.port = String(port);
  return {
    url: url.href,
    start,
    kill: () => kill(),
    async remove() {
      await kill();
      rmSync(folder, { recursive: true });
    },
  };
}
