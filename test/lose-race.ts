import pg from "pg";
import { expect, onTestFinished } from "vitest";
import { runSql } from "./databases";
import { startPgBouncer } from "./pgbouncer";

/** An address at which every client gets the same server connection, with all that it has cached. */
export async function oneSharedConnection(url) {
  const pooler = await startPgBouncer(url, { poolSize: 1 });
  onTestFinished(pooler.remove);
  return pooler.url;
}

export async function untilLockIsAwaited(url) {
  const waiting = `
    SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
  await expect.poll(() => runSql(url, waiting), { interval: 20 }).not.toEqual([]);
}

/** Runs `loser` against the transaction that `opening` begins, which commits once it is waited for. */
export async function loseRace(url, opening, loser) {
  const winner = new pg.Client(url);
  await winner.connect();
  onTestFinished(() => winner.end());
  await winner.query(opening);
  const [result] = await Promise.all([
    loser(),
    untilLockIsAwaited(url).then(() => winner.query("COMMIT")),
  ]);
  return result;
}
