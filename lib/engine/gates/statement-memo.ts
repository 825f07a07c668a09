/**
 * What a gate remembers about one queue for the rest of one statement. Deciding afresh for every job
 * of a batch would be slow, and after a fault would wait for a lock each time.
 */
const KEY = (row: Row) => `(${row}.name || statement_timestamp()::text)`;

type Row = "NEW" | "OLD";

export function remembers(fact: string, row: Row = "NEW"): string {
  return `current_setting('spillway.${fact}', true) IS NOT DISTINCT FROM ${KEY(row)}`;
}

/** The function must declare `memo text`. */
export function remember(fact: string, row: Row = "NEW"): string {
  return `memo := set_config('spillway.${fact}', ${KEY(row)}, true)`;
}
