import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { DAY, MINUTE } from "../lib/core/time";
import { runSql } from "../test/databases";
import { openConsole, playDashboard } from "./console";
import { queueNames, writeHistory } from "./history";
import { percentile, startStage } from "./stage";

const MINUTES = 20;
const PER_SECOND = 100;
const QUEUES = 20;
const DASHBOARDS = 5;
const OUTPUT = { model: "gpt-4o", usage: { input_tokens: 900, output_tokens: 200 } };

/** Steady traffic, open pages, and as much of yesterday's traffic coming to the end of its retention. */
export async function soak(clusterUrl) {
  const seconds = MINUTES * MINUTE;
  const yesterday = {
    jobs: PER_SECOND * seconds,
    queues: QUEUES,
    seconds,
    endedAgo: DAY - seconds,
  };
  const stage = await startStage(clusterUrl, (url, boss) => writeHistory(url, boss, yesterday));
  const opened = await openConsole(stage.url, { SPILLWAY_KEEP_DAYS: "1" });
  const requests = await opened.requestsOf("/", 8);

  const ending = new AbortController();
  const running = [work(stage.boss, ending.signal)];
  for (let count = 0; count < DASHBOARDS; count++) {
    running.push(playDashboard(opened.url, requests, await opened.bearer("viewer"), ending.signal));
  }
  const megabytes = [];
  for (let sample = 0; sample < seconds / 10; sample++) {
    await sleep(10_000);
    megabytes.push(Number(execFileSync("ps", ["-o", "rss=", "-p", String(opened.pid)])) / 1000);
  }
  ending.abort();
  await Promise.all(running);

  const [{ overdue, dead, failed }] = await runSql(
    stage.url,
    `SELECT date_part('epoch', now() - interval '1 day' - min(at) FILTER (WHERE state = 'completed')) AS overdue,
       count(*) FILTER (WHERE state = 'dead' AND at < now() - interval '1 day')::int AS dead,
       (SELECT count(*)::int FROM pgboss.job WHERE state = 'failed' AND completed_on < now() - interval '1 day') AS failed
     FROM spillway.task`,
  );
  await opened.close();
  await stage.close();

  const quarter = (index) =>
    Math.round(percentile(megabytes.slice(index * 30, (index + 1) * 30), 50));
  const peak = Math.round(Math.max(...megabytes));
  return {
    table: {
      "resident MB, median of each five minutes": [0, 1, 2, 3].map(quarter).join(", "),
      "resident MB, peak": peak,
      "oldest finished task past its retention, s": Math.max(0, Math.round(overdue)),
      "dead letters past it, kept of all": `${dead} of ${failed}`,
    },
    targets: {
      "memory stays under 400 MB": peak < 400,
      "the last five minutes use within 10% of the second": quarter(3) <= 1.1 * quarter(1),
      "retention is within two minutes": overdue < 2 * MINUTE,
      "no open dead letter is removed": dead === failed && dead > 0,
    },
  };
}

/** Each queue in turn gets a second's tasks, of which one in twenty fails an attempt. */
async function work(boss, signal) {
  const names = queueNames(QUEUES);
  for (let turn = 0; !signal.aborted; turn++) {
    const second = sleep(1000);
    const queue = names[turn % QUEUES];
    await boss.insert(queue, Array(PER_SECOND).fill({ data: { turn }, retryLimit: 1 }));
    const ids = (await boss.fetch(queue, { batchSize: PER_SECOND + PER_SECOND / 20 })).map(
      ({ id }) => id,
    );
    await boss.fail(queue, ids.splice(0, PER_SECOND / 20), { message: `503 in turn ${turn}` });
    await boss.complete(queue, ids, OUTPUT);
    await second;
  }
}
