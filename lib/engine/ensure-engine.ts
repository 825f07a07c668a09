import { PgBoss } from "pg-boss";
import { SetupError } from "@/lib/core/setup-error";
import type { Db } from "@/lib/db/client";
import { findEngineSchemas } from "./inspect";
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
  const schemas = await findEngineSchemas(db);
  if (schemas.length > 0 && !schemas.includes(engineSchema())) {
    throw new SetupError(
      `There is no pg-boss in the schema "${engineSchema()}", but there is in ` +
        `${schemas.map((name) => `"${name}"`).join(" and ")}. Set PGBOSS_SCHEMA to the one to watch.`,
    );
  }
  return schemas.length > 0;
}
