import { storedName } from "@/lib/core/schema-name";
import { settings } from "@/lib/core/settings";
import { raw, type Sql } from "@/lib/db/sql";

/** The name of pg-boss's schema, as PostgreSQL's catalogue spells it. */
export function engineSchema(): string {
  return storedName(settings().PGBOSS_SCHEMA);
}

export function engineName(object: string): string {
  return `"${engineSchema()}".${object}`;
}

export function engineTable(
  table: "job" | "queue" | "version" | "job_dependency" | "instance",
): Sql {
  return raw(engineName(table));
}

/** SQL that is true for the user's queues, and false for pg-boss's own. */
export function isUsersQueue(name: string): string {
  return `NOT starts_with(${name}, '__pgboss__')`;
}
