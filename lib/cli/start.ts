import { once, setMaxListeners } from "node:events";
import { runAlerts } from "@/lib/alerts/run-alerts";
import { sessionSecret } from "@/lib/auth/session-secret";
import { stopLongPolls } from "@/lib/claims/remote/long-poll";
import { claimLoops } from "@/lib/claims/tend-claims";
import { type Loop, runLoop } from "@/lib/core/loop";
import { settings } from "@/lib/core/settings";
import { MINUTE } from "@/lib/core/time";
import { connect, consoleDatabase, type Database } from "@/lib/db/client";
import { startDemo } from "@/lib/demo/start-demo";
import { consoleEngine, stopConsoleEngine } from "@/lib/engine/client/console-engine";
import { ensureEngine } from "@/lib/engine/ensure-engine";
import { engineSchema } from "@/lib/engine/schema";
import { attach } from "@/lib/ledger/attach";
import { backgroundLoops } from "@/lib/ledger/loops";
import { createFirstAccounts, describeAccounts } from "./first-accounts";
import { applyMigrations, embeddedFolder, serveEmbedded } from "./open-database";
import { listen } from "./web-server";

interface Options {
  port: number;
  host: string;
  demo: boolean;
}

type Defer = (cleanUp: () => Promise<unknown>) => void;

/** Runs Spillway until SIGINT or SIGTERM, then stops its parts in the reverse of their starting. */
export async function start(root: string, options: Options): Promise<void> {
  const stopping = new AbortController();
  // Every resting loop listens to it.
  setMaxListeners(0, stopping.signal);
  const stopped = once(stopping.signal, "abort");
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) {
    process.on(signal, () => stopping.abort());
  }

  const cleanUps: (() => Promise<unknown>)[] = [];
  try {
    await startParts(root, options, stopping.signal, (cleanUp) => cleanUps.unshift(cleanUp));
    await stopped;
  } catch (error) {
    if (!stopping.signal.aborted) {
      throw error;
    }
  } finally {
    stopping.abort();
    for (const cleanUp of cleanUps) {
      await cleanUp();
    }
  }
  console.log("Spillway has stopped.");
}

async function startParts(root: string, options: Options, stopping: AbortSignal, defer: Defer) {
  let url = options.demo ? undefined : settings().DATABASE_URL;
  const simulated = url === undefined;
  const server = await listen(options.host, options.port);
  if (url === undefined) {
    const embedded = await serveEmbedded(root);
    defer(embedded.close);
    url = embedded.url;
  }

  const database = connect(url);
  defer(() => database.$disconnect());
  await applyMigrations(root, url);
  const createdEngine = await ensureEngine(database, url);
  const caveats = await attach(database, stopping);

  Object.assign(process.env, {
    NODE_ENV: "production",
    DATABASE_URL: url,
    SPILLWAY_SIMULATED: String(simulated),
    NEXTAUTH_SECRET: await sessionSecret(database),
    AUTH_TRUST_HOST: "true",
    NEXT_TELEMETRY_DISABLED: "1",
  });
  // Loading blocks the process for seconds, so it comes before anything that keeps time.
  const openConsole = await server.loadConsole(root);
  if (simulated) {
    defer(await startDemo(database, url, stopping));
  }

  defer(stopConsoleEngine);
  const loops = [
    ...backgroundLoops(database),
    ...claimLoops(database, consoleEngine),
    ...(simulated ? [vacuum(database)] : []),
  ];
  const running = Promise.all(loops.map((loop) => runLoop(loop, stopping)));
  defer(() => running);
  const alerting = runAlerts(url, settings().SPILLWAY_URL ?? server.url, stopping);
  defer(() => alerting);

  openConsole();
  defer(() => server.close().then(() => consoleDatabase().$disconnect()));
  stopping.addEventListener("abort", stopLongPolls);

  const accounts = await createFirstAccounts(
    database,
    simulated ? ["admin", "operator", "viewer"] : ["admin"],
  );
  const subject = simulated
    ? `This is a demo: the traffic and the AI provider are simulated. Its data is in ${embeddedFolder()}.`
    : `It is watching pg-boss in the schema "${engineSchema()}"${createdEngine ? ", which it has just created" : ""}.`;
  const paragraphs = [
    `Spillway is running at ${server.url}\n${subject}`,
    ...caveats,
    describeAccounts(accounts),
  ];
  console.log(`\n${paragraphs.join("\n\n")}\n\nPress Ctrl-C to stop.`);
}

/** The embedded database has no autovacuum. */
function vacuum(database: Database): Loop {
  return {
    name: "vacuum",
    restSeconds: MINUTE,
    async step() {
      await database.$executeRaw`VACUUM (ANALYZE)`;
    },
  };
}
