import { CHANGE_COLUMNS } from "./job-rows";

/**
 * A statement that changes a batch of jobs writes one row: its first event, with the others in the
 * column `packed`. That spares the user's statement a row and an index entry for each job. Packed events
 * have ids of their own, so they count toward the ceiling and keep their place when unpacked.
 */
export const MOST_PACKED = 1000;

/** SQL for the events in the rows that match `condition`, packed ones too. None has its snapshot. */
export function eventsIn(condition = "true"): string {
  return `(
    SELECT at, note, found, id, ${CHANGE_COLUMNS} FROM spillway.event WHERE ${condition}
    UNION ALL
    SELECT at, note, found, member.*
    FROM (SELECT * FROM spillway.event WHERE packed IS NOT NULL AND ${condition}) pack, unnest(packed) member
  )`;
}
