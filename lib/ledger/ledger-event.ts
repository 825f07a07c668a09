import { readRows, type Shape } from "@/lib/db/bulk-rows";
import type { Db } from "@/lib/db/client";
import { type Event, Prisma } from "@/lib/db/generated/client";
import { queryOne, sql } from "@/lib/db/sql";
import type { Note } from "@/lib/engine/notes";
import type { ReportedError } from "@/lib/tasks/classify-error";
import { isStorable } from "./fault-reason";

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
 * The ids of the oldest events. One task's events are always in order: a job's row lock is held from
 * before its event gets an id until that event is committed.
 */
export async function findOldestEvents(db: Db, limit: number): Promise<bigint[]> {
  const { ids } = await queryOne<{ ids: string | null }>(
    db,
    sql`
      SELECT string_agg(id::text, ',' ORDER BY id) AS ids
      FROM (SELECT id FROM spillway.event ORDER BY id LIMIT ${limit}) oldest`,
  );
  return ids?.split(",").map(BigInt) ?? [];
}

export async function readEvents(db: Db, ids: bigint[]): Promise<LedgerEvent[]> {
  const events = await readRows(db, EVENT, sql`spillway.event WHERE ${hasId(ids)}`);
  return events.map((event) => Object.assign(event, { id: BigInt(event.id) }));
}

export async function deleteEvents(db: Db, ids: bigint[]): Promise<void> {
  await db.$executeRaw`DELETE FROM spillway.event WHERE ${hasId(ids)}`;
}

/** As one text, because Prisma's handling of each value is slow. */
function hasId(ids: bigint[]) {
  return sql`id = ANY(${`{${ids.join()}}`}::bigint[])`;
}

export function timesOf({ at, createdAt, startAfter, startedAt, keepUntil }: LedgerEvent) {
  return [at, createdAt, startAfter, startedAt, keepUntil];
}

/** What is left of an event that could not be folded: the task's new state, with times that can be stored. */
export function stateOnly(event: LedgerEvent, now: Date): LedgerEvent {
  const storable = (time: Date) => (isStorable(time) ? time : now);
  return {
    ...event,
    at: storable(event.at),
    createdAt: storable(event.createdAt),
    startAfter: storable(event.startAfter),
    startedAt: event.startedAt && isStorable(event.startedAt) ? event.startedAt : null,
    keepUntil: storable(event.keepUntil),
    retryCount: 0,
    result: null,
  };
}
