import type { Db } from "pg-boss";
import { spliceJsonText, toJson } from "@/lib/core/json-text";

/** The pool or an open transaction, for our own statements and for pg-boss's alike. */
export interface Session {
  query: <Row>(text: string, values?: unknown[]) => Promise<Row[]>;
  /** For pg-boss's `db` option. */
  db: Db;
}

/** A Prisma transaction, or a `pg` client on which a transaction has begun. */
export type CallersTransaction =
  | { $queryRawUnsafe: (text: string, ...values: unknown[]) => PromiseLike<unknown> }
  | { query: (text: string, values: unknown[]) => Promise<{ rows: unknown[] }> };

export function sessionOn(connection: Db): Session {
  return {
    query: async <Row>(text: string, values: unknown[] = []) =>
      (await connection.executeSql(text, values)).rows as Row[],
    db: {
      executeSql: (text, values) =>
        values
          ? connection.executeSql(text, values.map(withJsonText))
          : // A flow has no parameters: pg-boss writes its payloads into the statement, in quotes.
            connection.executeSql(spliceJsonText(text, (json) => json.replaceAll("'", "''"))),
    },
  };
}

export function joinTransaction(transaction: CallersTransaction): Session {
  return sessionOn({
    executeSql: async (text, values = []) =>
      "$queryRawUnsafe" in transaction
        ? { rows: (await transaction.$queryRawUnsafe(text, ...values)) as unknown[] }
        : transaction.query(text, values),
  });
}

/** The row of a statement that always has exactly one. */
export async function queryRow<Row>(session: Session, text: string, values: unknown[] = []) {
  const [row] = await session.query<Row>(text, values);
  if (row === undefined) {
    throw new Error(`No row came from: ${text}`);
  }
  return row;
}

function withJsonText(value: unknown): unknown {
  if (typeof value === "string") {
    return spliceJsonText(value);
  }
  return value?.constructor === Object ? toJson(value) : value;
}
