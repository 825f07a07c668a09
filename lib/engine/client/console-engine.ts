import { log } from "@/lib/core/log";
import { Problem } from "@/lib/core/problem";
import { settings } from "@/lib/core/settings";
import { SetupError } from "@/lib/core/setup-error";
import { Engine } from "./engine";

/** On `globalThis` because Next loads a module once per bundle. */
const holder = globalThis as { spillwayEngine?: Promise<Engine> | undefined };

/** The console's own pg-boss client. It starts on first use: watching works without it, on any version. */
export function consoleEngine(): Promise<Engine> {
  return (holder.spillwayEngine ??= start().catch((error: unknown) => {
    holder.spillwayEngine = undefined;
    throw error instanceof SetupError ? new Problem(501, error.message) : error;
  }));
}

export async function stopConsoleEngine(): Promise<void> {
  const starting = holder.spillwayEngine;
  holder.spillwayEngine = undefined;
  await (await starting?.catch(() => undefined))?.stop();
}

async function start() {
  const { DATABASE_URL, PGBOSS_SCHEMA, SPILLWAY_LISTEN } = settings();
  if (!DATABASE_URL) {
    throw new SetupError("The console has no database. Start it with `spillway start`.");
  }
  return Engine.start({
    url: DATABASE_URL,
    schema: PGBOSS_SCHEMA,
    listen: SPILLWAY_LISTEN,
    givesWay: true,
    onError: (err) => log.warn({ err }, "pg-boss reported an error"),
    pgBoss: {
      application_name: "spillway",
      supervise: false,
      schedule: false,
      registerInstance: false,
    },
  });
}
