import type { Database, Db } from "@/lib/db/client";
import type { Ledger } from "@/lib/db/generated/client";

/**
 * Locks the ledger until `transaction` ends, so that loops and replicas write it in turn. A full
 * batch's statements look dear enough for PostgreSQL to compile, which costs more than it saves.
 */
export async function lockLedger(transaction: Db): Promise<Ledger> {
  await transaction.$executeRaw`SELECT set_config('jit', 'off', true) FROM spillway.ledger FOR UPDATE`;
  return readLedger(transaction);
}

export function withLedger<Result>(
  database: Database,
  write: (transaction: Db, ledger: Ledger) => Promise<Result>,
): Promise<Result> {
  return database.$transaction(async (transaction) =>
    write(transaction, await lockLedger(transaction)),
  );
}

export function readLedger(db: Db): Promise<Ledger> {
  return db.ledger.findFirstOrThrow();
}
