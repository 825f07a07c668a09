import type { Db } from "./client";
import { raw } from "./sql";

/**
 * Writes many whole rows in one statement, which Prisma cannot do when some of them exist.
 * Rows are named as in Prisma's models, and all have the same fields.
 */
export async function upsertRows<Row extends object>(
  db: Db,
  table: "task" | "attempt" | "rollup" | "version_rollup",
  key: (keyof Row & string)[],
  rows: Row[],
): Promise<void> {
  const [first] = rows;
  if (!first) {
    return;
  }
  const fields = Object.keys(first) as (keyof Row & string)[];
  const columnOf = new Map(fields.map((field) => [field, snakeCase(field)]));
  const columns = [...columnOf.values()];
  const records = rows.map((row) =>
    Object.fromEntries([...columnOf].map(([field, column]) => [column, row[field]])),
  );
  const target = raw(`spillway.${table}`);
  const list = raw(columns.join(", "));
  const changes = columns
    .filter((column) => !key.map(snakeCase).includes(column))
    .map((column) => `${column} = excluded.${column}`);

  await db.$executeRaw`
    INSERT INTO ${target} (${list})
    SELECT ${list} FROM json_populate_recordset(NULL::${target}, ${JSON.stringify(records)}::json)
    ON CONFLICT (${raw(key.map(snakeCase).join(", "))}) DO UPDATE SET ${raw(changes.join(", "))}`;
}

function snakeCase(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
