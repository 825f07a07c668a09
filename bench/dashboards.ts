import { setTimeout as sleep } from "node:timers/promises";
import { nameOf, runSql } from "../test/databases";
import { openLargeConsole, playDashboard } from "./console";
import { percentile } from "./stage";

const COUNTS = [0, 1, 50];
const ROUNDS = 3;
const SECONDS = 30;
const ROLES = ["viewer", "operator", "admin"];

/** The time that PostgreSQL spends on statements, with so many overviews open, each by someone else. */
export async function dashboards(clusterUrl) {
  const opened = await openLargeConsole(clusterUrl, "10M");
  const requests = await opened.requestsOf("/", 8);
  const callers = [];
  while (callers.length < Math.max(...COUNTS)) {
    callers.push(await opened.bearer(ROLES[callers.length % ROLES.length]));
  }
  async function activeMilliseconds() {
    const query = "SELECT active_time FROM pg_stat_database WHERE datname = $1";
    return (await runSql(clusterUrl, query, [nameOf(opened.databaseUrl)]))[0].active_time;
  }

  const times = COUNTS.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const [index, count] of COUNTS.entries()) {
      const closing = new AbortController();
      const open = callers
        .slice(0, count)
        .map((caller) => playDashboard(opened.url, requests, caller, closing.signal));
      // An idle connection reports its time up to ten seconds late.
      await sleep(11_000);
      const before = await activeMilliseconds();
      await sleep(SECONDS * 1000);
      times[index].push(((await activeMilliseconds()) - before) / SECONDS);
      closing.abort();
      await Promise.all(open);
    }
  }
  await opened.close();

  const [none, one, many] = times.map((each) => percentile(each, 50));
  const ratio = (many - none) / (one - none);
  const row = (time) => ({ "database ms a second": Number(time.toFixed(1)) });
  return {
    table: { "no page open": row(none), "one overview": row(one), "50 overviews": row(many) },
    targets: { [`50 add under twice what one adds: ${ratio.toFixed(2)}`]: ratio < 2 },
  };
}
