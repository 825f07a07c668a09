import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";
import { mockClients, sdkWorld } from "./sdk";

/** An outside system that makes every write it is sent, with no regard for keys. */
async function startCrm() {
  const crm = {
    started: [],
    writes: [],
    /** By a task's name: where its next write stops, "before" or "after" it has been made. */
    stopAt: new Map(),
    stopped: [],
  };
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const stop = request.url === "/write" && crm.stopAt.get(body.name);
    if (request.url === "/started") {
      crm.started.push(body.name);
    } else if (request.url === "/write" && stop !== "before") {
      crm.writes.push(body);
    }
    if (stop) {
      crm.stopAt.delete(body.name);
      crm.stopped.push(body.name);
      return;
    }
    response.end(JSON.stringify({ happened: crm.writes.some(({ key }) => key === body.key) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return Object.assign(crm, { url: `http://127.0.0.1:${server.address().port}` });
}

/** Runs a script of the tests in a process of its own, and waits until it prints that it is ready. */
export async function startProcess(script, env) {
  const child = spawn(process.execPath, ["--import", "tsx", script], {
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit").then(([code]) => code);
  function stop(signal) {
    child.kill(signal);
    return exited;
  }
  onTestFinished(() => stop("SIGKILL"));
  await Promise.race([
    once(child.stdout, "data"),
    exited.then((code) => Promise.reject(new Error(`${script} ended with ${code}`))),
  ]);
  return { stop };
}

export async function drill() {
  const [world, { ai }, crm] = await Promise.all([sdkWorld(), mockClients(), startCrm()]);
  const env = { DATABASE_URL: world.url, AI_URL: ai.url, CRM_URL: crm.url };
  const startWorker = (graceSeconds = 25) =>
    startProcess("test/drill-worker.ts", { ...env, GRACE_SECONDS: String(graceSeconds) });
  return { world, ai, crm, startWorker };
}
