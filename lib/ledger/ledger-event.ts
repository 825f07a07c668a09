import type { Db } from "@/lib/db/client";
import type { Event } from "@/lib/db/generated/client";
import type { Note } from "@/lib/engine/notes";
import type { ReportedError } from "@/lib/tasks/classify-error";

export interface LedgerEvent extends Omit<Event, "result" | "snapshot" | "note"> {
  note: Note | null;
  result: (ReportedError & { kind?: string | null; model?: string | null; usage?: unknown }) | null;
}

/**
 * The oldest events, or those with the given ids. One task's events are always in order: a job's
 * row lock is held from before its event gets an id until that event is committed.
 */
export async function readEvents(db: Db, which: { oldest?: number; ids?: bigint[] }) {
  const events = await db.event.findMany({
    where: { id: { in: which.ids } },
    take: which.oldest,
    orderBy: { id: "asc" },
    omit: { snapshot: true },
  });
  return events as LedgerEvent[];
}
