import type { Db } from "@/lib/db/client";
import { queryOne, sql } from "@/lib/db/sql";

/**
 * How triggers tell the reconciler that something went uncaptured. Both signals are sequences,
 * because those can be written when tables are locked and cannot conflict with another writer.
 */
export const SIGNAL_DEFINITIONS = [
  "CREATE SEQUENCE IF NOT EXISTS spillway.sweep_wanted",
  "CREATE SEQUENCE IF NOT EXISTS spillway.last_fault_ms",
  `CREATE OR REPLACE FUNCTION spillway.signal(fault boolean) RETURNS void
   LANGUAGE plpgsql AS $$
   BEGIN
     PERFORM nextval('spillway.sweep_wanted');
     IF fault THEN
       PERFORM setval('spillway.last_fault_ms', (extract(epoch FROM clock_timestamp()) * 1000)::bigint);
     END IF;
   EXCEPTION WHEN OTHERS THEN
     NULL;
   END $$`,
];

export async function signalFault(db: Db): Promise<void> {
  await db.$executeRaw`SELECT spillway.signal(fault => true)`;
}

export function readSignals(db: Db) {
  return queryOne<{ sweepsWanted: bigint; lastFaultAt: Date | null }>(
    db,
    sql`
      SELECT coalesce(pg_sequence_last_value('spillway.sweep_wanted'), 0) AS "sweepsWanted",
        to_timestamp(pg_sequence_last_value('spillway.last_fault_ms') / 1000.0) AS "lastFaultAt"`,
  );
}
