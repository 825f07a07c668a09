import { setTimeout as sleep } from "node:timers/promises";
import { drain } from "../lib/core/loop";
import { collect } from "../lib/ledger/collect";
import { sweepPage } from "../lib/ledger/sweep";
import { runSql } from "../test/databases";
import { download, openConsole } from "./console";
import { secondsOf, startStage } from "./stage";

const READY = 300_000;
const BATCH = 5000;
const PLACES = [1, 5001, READY];
const ROUNDS = 500;
const LONE_ROUNDS = 5;
/** Longer than anything that polls share is kept. */
const LONE_MILLISECONDS = 5500;

/** A status poll against a page of the task list, over HTTP and in turn. Means, so that what polls share is counted. */
export async function status(clusterUrl) {
  const stage = await startStage(clusterUrl);
  await stage.boss.createQueue("work");
  await drain(() => sweepPage(stage.database));
  for (let sent = 0; sent < READY; sent += BATCH) {
    await stage.boss.insert("work", Array(BATCH).fill({ data: {} }));
    await drain(() => collect(stage.database));
  }
  await stage.close();
  await runSql(stage.url, "VACUUM ANALYZE");

  const opened = await openConsole(stage.url, { SPILLWAY_REQUESTS_PER_SECOND: "10000" });
  const headers = await opened.bearer("admin");
  const list = () => download(`${opened.url}/api/v1/tasks`, headers);
  const table = {};
  for (const place of PLACES) {
    const [{ id }] = await runSql(
      stage.url,
      "SELECT id FROM pgboss.job ORDER BY created_on OFFSET $1 LIMIT 1",
      [place - 1],
    );
    const { path } = await opened.read(`/api/v1/tasks/${id}/status-links`, { body: "{}" });
    const poll = () => download(`${opened.url}/api${path}`);
    await meanOfEach([poll, list], ROUNDS / 5);
    const [polled, listed] = await meanOfEach([poll, list], ROUNDS);
    const [lone, loneList] = await meanOfEach([poll, list], LONE_ROUNDS, LONE_MILLISECONDS);
    table[`place ${place}`] = {
      position: JSON.parse(await poll()).position,
      "poll, ms": Number(polled.toFixed(1)),
      "task list, ms": Number(listed.toFixed(1)),
      ratio: Number((polled / listed).toFixed(2)),
      "ratio of a lone poll": Number((lone / loneList).toFixed(2)),
    };
  }
  await opened.close();

  const worst = Math.max(...Object.values(table).map(({ ratio }) => ratio));
  return { table, targets: { [`a poll costs under one task list: ${worst}`]: worst < 1 } };
}

/** In milliseconds. */
async function meanOfEach(contenders, rounds, restMilliseconds = 0) {
  const means = contenders.map(() => 0);
  for (let round = 0; round < rounds; round++) {
    await sleep(restMilliseconds);
    for (const [index, run] of contenders.entries()) {
      means[index] += (1000 * (await secondsOf(run))) / rounds;
    }
  }
  return means;
}
