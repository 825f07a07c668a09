import type { Db } from "@/lib/db/client";
import { empty, sql, type Sql } from "@/lib/db/sql";
import { plainWorkers } from "@/lib/engine/plain-workers";

export interface KnownWorkers {
  /** SQL for one row for each worker and queue, of every kind, that was alive in the last hour. */
  rows: Sql;
  seesPlainWorkers: boolean;
}

export async function knownWorkers(db: Db): Promise<KnownWorkers> {
  const plain = await plainWorkers(db);
  const rows = sql`
    SELECT *, alive_until > now() AND NOT stopped AS alive FROM (
      SELECT id, queue, name, kind, version, slots, busy, utilisation,
        started_at, seen_at, alive_until, false AS stopped
      FROM spillway.worker
      ${plain ? sql`UNION ALL ${plain}` : empty}
    ) every_kind
    WHERE alive_until > now() - interval '1 hour'`;
  return { rows, seesPlainWorkers: plain !== null };
}
