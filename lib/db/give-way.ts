import { setTimeout as sleep } from "node:timers/promises";
import type { SqlQuery, Transaction } from "@prisma/driver-adapter-utils";
import pg from "pg";
import { z } from "zod";
import { currentStep } from "@/lib/core/loop";
import { Adapter } from "./adapter";
import { isLockConflict } from "./errors";
import { type Sql, sql } from "./sql";

/**
 * Makes every statement on pg-boss's tables give way to the user's own, with no help from its caller.
 * Migrations, `deleteQueue`, `createQueue` and `deleteAllJobs` lock whole tables, in no fixed order.
 *
 * - A read lets go of its locks as it ends, even in the middle of a transaction.
 * - A write keeps its locks until the commit, so write to pg-boss's tables last.
 * - Neither waits more than a moment for a lock, nor does any statement after a write. PostgreSQL
 *   looks for a deadlock once a statement has waited a second, and ends the one that looked. By then
 *   we have given up, so that is never the user's.
 *
 * What this adds is sent together with the statement, and costs a transaction no round trip.
 */

const LOCK_WAIT_MS = 50;
/** After holding locks for this long a transaction waits for nothing: the user's second may be nearly up. */
const LONG_HOLD_MS = 500;
const RETRY_FOR_MS = 5000;

/** As `engineName` writes a table. Prisma quotes both parts of a name, and our own SQL neither. */
const NAMES_ENGINE_TABLE = /"\.[a-z]/;
/** Whatever a rollback would undo. A function that writes unseen is refused, and not undone. */
const HAS_EFFECTS = /\b(INSERT|UPDATE|DELETE|SHARE|LOCK|set_config|pg_notify|pg_\w*advisory\w*)\b/i;
/** A change to triggers must wait for a gap in the traffic, so it sets its own `limitLockWait`. */
const IS_DEFINITION = /^\s*(CREATE|DROP|ALTER)\b/i;

export class GivingWayAdapter extends Adapter {
  override async connect() {
    const adapter = await super.connect();
    adapter.underlyingDriver().options.pipeline = true;

    const begin = adapter.startTransaction.bind(adapter);
    adapter.startTransaction = async (isolationLevel) => giveWay(await begin(isolationLevel));

    /** A lock timeout needs a transaction to be set in. */
    function alone<Result>(run: (transaction: Transaction) => Promise<Result>) {
      return retryAfterGivingWay(async () => {
        const transaction = await adapter.startTransaction();
        // After an error, COMMIT rolls back.
        const sent = [run(transaction), transaction.executeRaw(statement("COMMIT"))] as const;
        return (await settle(sent).finally(() => transaction.commit()))[0];
      });
    }
    const queryRaw = adapter.queryRaw.bind(adapter);
    const executeRaw = adapter.executeRaw.bind(adapter);
    adapter.queryRaw = (query) =>
      touchesEngine(query) ? alone((each) => each.queryRaw(query)) : queryRaw(query);
    adapter.executeRaw = (query) =>
      touchesEngine(query) ? alone((each) => each.executeRaw(query)) : executeRaw(query);
    return adapter;
  }
}

function giveWay(transaction: Transaction): Transaction {
  const queryRaw = transaction.queryRaw.bind(transaction);
  const executeRaw = transaction.executeRaw.bind(transaction);
  const execute = (text: string) => executeRaw(statement(text));
  const step = currentStep() ?? { lockedMs: 0 };
  let lockedAt: number | undefined;

  async function guard<Result>(query: SqlQuery, send: () => Promise<Result>): Promise<Result> {
    const now = performance.now();
    const isRead = touchesEngine(query) && !HAS_EFFECTS.test(query.sql);
    if (touchesEngine(query) && !isRead) {
      lockedAt ??= now;
    }
    // A transaction that has failed accepts nothing but ROLLBACK.
    if ((!isRead && lockedAt === undefined) || query.sql.startsWith("ROLLBACK")) {
      return send();
    }

    // A commit that notifies takes turns with all others that do.
    const isLate = now - (lockedAt ?? now) > LONG_HOLD_MS && query.sql !== "COMMIT";
    const limit = `SET LOCAL lock_timeout = ${isLate ? 1 : LOCK_WAIT_MS}`;
    const sent = [
      execute(isRead ? `SAVEPOINT reading; SET TRANSACTION READ ONLY; ${limit}` : limit),
      send(),
      isRead && execute("ROLLBACK TO reading; RELEASE reading"),
    ] as const;
    try {
      return (await settle(sent))[1];
    } catch (error) {
      throw isLockConflict(error) ? Object.assign(error as Error, { gaveWay: true }) : error;
    } finally {
      step.lockedMs += lockedAt === undefined ? performance.now() - now : 0;
    }
  }

  transaction.queryRaw = (query) => guard(query, () => queryRaw(query));
  transaction.executeRaw = (query) => guard(query, () => executeRaw(query));
  for (const ending of ["commit", "rollback"] as const) {
    const end = transaction[ending].bind(transaction);
    transaction[ending] = () => {
      step.lockedMs += lockedAt === undefined ? 0 : performance.now() - lockedAt;
      return end();
    };
  }
  return transaction;
}

const marked = z.object({ gaveWay: z.literal(true) });
const givenWay = z.union([marked, z.object({ meta: z.object({ driverAdapterError: marked }) })]);

/** If the statement that gave way was a read, its transaction can go on. */
export function gaveWay(error: unknown): boolean {
  return givenWay.safeParse(error).success;
}

/** A loop is not kept waiting here. It has other work to do, and its next step tries again. */
export async function retryAfterGivingWay<Result>(run: () => Promise<Result>): Promise<Result> {
  const deadline = performance.now() + (currentStep() ? 0 : RETRY_FOR_MS);
  for (;;) {
    try {
      return await run();
    } catch (error) {
      if (!gaveWay(error) || performance.now() >= deadline) {
        throw error;
      }
      await sleep(LOCK_WAIT_MS * (1 + 2 * Math.random()));
    }
  }
}

/**
 * For a statement that writes our tables from pg-boss's, where the rows are too large to fetch first.
 * `read` selects one jsonb column, and its values are strings, numbers or dates. `write` gets SQL for
 * those rows, to put after FROM. It keeps no lock that `read` took.
 */
export async function copyFromEngine<Result>(read: Sql, write: (rows: Sql) => Promise<Result>) {
  const literals = (read.values as (string | number | Date)[]).map((value) =>
    pg.escapeLiteral(value instanceof Date ? value.toISOString() : String(value)),
  );
  const text = read.strings.map((part, index) => part + (literals[index] ?? "")).join("");
  const step = currentStep() ?? { lockedMs: 0 };
  const began = performance.now();
  try {
    return await write(sql`spillway.read_and_unlock(${text})`);
  } finally {
    step.lockedMs += performance.now() - began;
  }
}

function touchesEngine({ sql }: SqlQuery): boolean {
  return NAMES_ENGINE_TABLE.test(sql) && !IS_DEFINITION.test(sql);
}

function statement(sql: string): SqlQuery {
  return { sql, args: [], argTypes: [] };
}

/** Like `Promise.all`, but leaves nothing running on the connection when it throws. */
async function settle<Sent extends readonly unknown[]>(
  sent: Sent,
): Promise<{ -readonly [Index in keyof Sent]: Awaited<Sent[Index]> }> {
  await Promise.allSettled(sent);
  return Promise.all(sent);
}
