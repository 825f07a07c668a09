import type { Db } from "./client";
import { Prisma } from "./generated/client";

export const { sql, raw, empty } = Prisma;
export type Sql = Prisma.Sql;

/** The row of a query that always has exactly one. */
export async function queryOne<Row>(db: Db, query: Sql): Promise<Row> {
  const [row] = await db.$queryRaw<Row[]>(query);
  if (row === undefined) {
    throw new Error(`No row came from: ${query.sql}`);
  }
  return row;
}

export async function databaseNow(db: Db): Promise<Date> {
  const { now } = await queryOne<{ now: Date }>(db, sql`SELECT clock_timestamp() AS now`);
  return now;
}

/** Makes the rest of this transaction give up on a lock, so that it never holds up a queue for long. */
export async function limitLockWait(transaction: Db, milliseconds: number): Promise<void> {
  await transaction.$executeRaw`SELECT set_config('lock_timeout', ${String(milliseconds)}, true)`;
}
