import { readRows, type Shape } from "@/lib/db/bulk-rows";
import type { Db } from "@/lib/db/client";
import { type Event, Prisma } from "@/lib/db/generated/client";
import { sql } from "@/lib/db/sql";
import type { Note } from "@/lib/engine/notes";
import type { ReportedError } from "@/lib/tasks/classify-error";

export interface LedgerEvent extends Omit<Event, "result" | "snapshot" | "note"> {
  note: Note | null;
  result: (ReportedError & { kind?: string | null; model?: string | null; usage?: unknown }) | null;
}

/** JSON has no bigint, and a float is exact far past any id that a sequence will reach. */
const EVENT: Shape<Omit<LedgerEvent, "id"> & { id: number }> = {
  fields: Object.values(Prisma.EventScalarFieldEnum).filter((field) => field !== "snapshot"),
  times: ["at", "createdAt", "startAfter", "startedAt", "keepUntil"],
};

/**
 * The oldest events, or those with the given ids. One task's events are always in order: a job's
 * row lock is held from before its event gets an id until that event is committed.
 */
export async function readEvents(db: Db, which: { oldest: number } | { ids: bigint[] }) {
  const chosen =
    "ids" in which
      ? sql`WHERE id = ANY(${which.ids}::bigint[])`
      : sql`ORDER BY id LIMIT ${which.oldest}`;
  const events = await readRows(db, EVENT, sql`spillway.event ${chosen}`);
  return events.map((event): LedgerEvent => Object.assign(event, { id: BigInt(event.id) }));
}
