import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { freePort } from "../test/postgres-cluster";

const PEER = "@pg-boss/dashboard@1.9.0";

/** pg-boss's own dashboard, installed in a temporary folder. It needs Node 22: PEER_NODE names one. */
export async function startPeer(databaseUrl) {
  const folder = mkdtempSync(path.join(tmpdir(), "spillway-peer-"));
  execFileSync("npm", ["install", "--prefix", folder, "--no-audit", "--loglevel=error", PEER]);
  const port = await freePort();
  const child = spawn(process.env.PEER_NODE ?? process.execPath, ["bin/cli.js"], {
    cwd: path.join(folder, "node_modules/@pg-boss/dashboard"),
    env: { ...process.env, DATABASE_URL: databaseUrl, HOST: "127.0.0.1", PORT: String(port) },
    stdio: ["ignore", "pipe", "inherit"],
  });
  process.once("exit", () => child.kill());
  const ended = once(child, "exit");
  await Promise.race([
    once(child.stdout, "data"),
    ended.then(() => Promise.reject(new Error(`${PEER} did not start. Set PEER_NODE to Node 22.`))),
  ]);
  child.stdout.resume();
  return {
    url: `http://127.0.0.1:${port}`,
    async close() {
      child.kill();
      await ended;
      rmSync(folder, { recursive: true });
    },
  };
}
