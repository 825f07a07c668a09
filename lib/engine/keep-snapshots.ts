import type { Db } from "@/lib/db/client";

export interface Death {
  taskId: string;
  /** The event that holds the snapshot, which stays in the database: it may be large. */
  eventId: bigint;
  errorKind: string;
  errorMessage: string | null;
}

/** Opens a dead letter for each death, or reopens the one whose replay failed. */
export async function keepSnapshots(db: Db, deaths: Death[]): Promise<void> {
  if (deaths.length === 0) {
    return;
  }
  const records = deaths.map((death) => ({ ...death, eventId: String(death.eventId) }));
  await db.$executeRaw`
    INSERT INTO spillway.dead_letter (task_id, error_kind, error_message, snapshot, retry_limit)
    SELECT "taskId", "errorKind", "errorMessage", snapshot, coalesce(
      -- Giving a task back raises its job's limit, and failing it for good lowers it.
      (SELECT (limits ->> 'attempts')::int - 1 FROM spillway.queue WHERE name = event.queue),
      (SELECT (policy ->> 'attempts')::int - 1 FROM spillway.definition WHERE queue = event.queue),
      (snapshot #>> '{job,retry_limit}')::int)
    FROM json_to_recordset(${JSON.stringify(records)}::json)
      AS death ("taskId" uuid, "eventId" bigint, "errorKind" text, "errorMessage" text)
    JOIN spillway.event ON event.id = death."eventId"
    ON CONFLICT (task_id) DO UPDATE SET
      error_kind = excluded.error_kind,
      error_message = excluded.error_message,
      snapshot = excluded.snapshot,
      replay_id = NULL`;
}
