import { PgBoss } from "pg-boss";
import type { Db } from "@/lib/db/client";
import { findEngineSchemas, requireEngine } from "./inspect";
import { engineSchema } from "./schema";

/** Creates pg-boss's schema in a database that has none at all. Says whether it did. */
export async function ensureEngine(db: Db, connectionString: string): Promise<boolean> {
  if (await hasEngine(db)) {
    return false;
  }
  const boss = new PgBoss({
    connectionString,
    schema: engineSchema(),
    supervise: false,
    schedule: false,
  });
  try {
    await boss.start();
  } finally {
    await boss.stop({ graceful: false });
  }
  return true;
}

/** Throws if pg-boss is in this database, but not where PGBOSS_SCHEMA says. */
export async function hasEngine(db: Db): Promise<boolean> {
  if ((await findEngineSchemas(db)).length === 0) {
    return false;
  }
  await requireEngine(db);
  return true;
}
