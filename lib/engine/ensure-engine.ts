import { getConstructionPlans } from "pg-boss";
import type { Db } from "@/lib/db/client";
import { LastingClient } from "@/lib/db/lasting-client";
import { findEngineSchemas, requireEngine } from "./inspect";
import { engineSchema } from "./schema";

/** Creates pg-boss's schema in a database that has none at all. Says whether it did. */
export async function ensureEngine(db: Db, connectionString: string): Promise<boolean> {
  if (await hasEngine(db)) {
    return false;
  }
  try {
    await createEngine(connectionString);
    return true;
  } catch (error) {
    // A replica or the application may have got there first. The error for that varies.
    if (await hasEngine(db)) {
      return false;
    }
    throw error;
  }
}

/** Throws if pg-boss is in this database, but not where PGBOSS_SCHEMA says. */
export async function hasEngine(db: Db): Promise<boolean> {
  if ((await findEngineSchemas(db)).length === 0) {
    return false;
  }
  await requireEngine(db);
  return true;
}

/** pg-boss's `start` would do this too, but it also migrates a schema that has appeared meanwhile. */
async function createEngine(connectionString: string) {
  const client = new LastingClient({ connectionString, connectionTimeoutMillis: 10_000 });
  await client.connect();
  try {
    await client.query(getConstructionPlans(engineSchema()));
  } finally {
    await client.end();
  }
}
