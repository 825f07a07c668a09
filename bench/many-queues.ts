import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE } from "../lib/core/time";
import { runSql } from "../test/databases";
import { openConsole, race } from "./console";
import { writeHistory } from "./history";
import { secondsOf, startStage } from "./stage";

const QUEUES = 500;
const WATCHED_SECONDS = 30;

/** Every queue has had work in every bucket of the last quarter of an hour, and has a backlog. */
export async function queues(clusterUrl) {
  const history = { jobs: 60_000, queues: QUEUES, seconds: 15 * MINUTE };
  const stage = await startStage(clusterUrl, (url, boss) => writeHistory(url, boss, history));
  await stage.close();
  const opened = await openConsole(stage.url);
  await runSql(stage.url, "VACUUM ANALYZE");

  const paths = ["overview", "series", "tasks", "dead-letters/causes", "cost", "limits", "workers"];
  const times = await race(
    paths.map((path) => () => opened.read(`/api/v1/${path}`)),
    5,
  );
  const { page } = opened;
  const toTable = await secondsOf(async () => {
    await page.goto(opened.url);
    await page.getByRole("table", { name: "Queues by class" }).waitFor();
  });
  await sleep(5000);
  await page.evaluate(`
    window.longest = 0;
    new PerformanceObserver((tasks) => {
      longest = Math.max(longest, ...tasks.getEntries().map((task) => task.duration));
    }).observe({ type: "longtask" })`);
  let lag = 0;
  for (let second = 0; second < WATCHED_SECONDS; second++) {
    const { now, asOf } = await opened.read("/api/v1/freshness");
    lag = Math.max(lag, Date.parse(now) - Date.parse(asOf));
    await sleep(1000);
  }
  const longest = await page.evaluate("window.longest");
  await opened.close();

  const figures = {
    ...Object.fromEntries(paths.map((path, index) => [`GET ${path}`, times[index]])),
    "the overview, opened to its table": toTable * 1000,
    "the browser's longest pause": longest,
    "the collector's longest lag": lag,
  };
  return {
    table: Object.fromEntries(
      Object.entries(figures).map(([name, time]) => [name, { ms: Math.round(time) }]),
    ),
    targets: {
      "every read takes under a second": Math.max(...times) < 1000,
      "the overview opens within 3 s": toTable < 3,
      "the browser never pauses for half a second": longest < 500,
      "the collector stays within 3 s": lag < 3000,
    },
  };
}
