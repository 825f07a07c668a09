import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { startBoss, uniqueName } from "../test/databases";
import { download, openLargeConsole, race } from "./console";
import { startPeer } from "./peer-dashboard";
import { percentile } from "./stage";

const SENDS = 18;
const SEND_EVERY_MS = 6700;

/** Ours and the peer's address of the same twenty tasks. */
const LISTS = {
  "all tasks": ["", "state=all"],
  waiting: ["state=ready", "state=created"],
  completed: ["state=completed", "state=completed"],
  dead: ["state=dead", "state=failed"],
  "one queue": ["queue=queue-007", "state=all&queues=queue-007"],
  "one queue's dead": ["queue=queue-007&state=dead", "state=failed&queues=queue-007"],
};

/** Spillway and pg-boss's own dashboard, on the same database of ten million jobs. */
export async function peer(clusterUrl) {
  const ours = await openLargeConsole(clusterUrl, "10M");
  const theirs = await startPeer(ours.databaseUrl);
  const [table, targets] = [{}, {}];
  function compare(name, [our, their], target) {
    const ratio = Number((their / our).toFixed(2));
    table[name] = { Spillway: our, peer: their, "peer over Spillway": ratio };
    targets[`${name}, at least ${target}: ${ratio}`] = ratio >= target;
  }
  const time = (our, their, rounds, options = {}) =>
    race([() => ours.read(`/api/v1${our}`, options), () => download(theirs.url + their)], rounds);

  for (const [name, age] of Object.entries({ "worked out afresh": 0, "shared for a second": 1 })) {
    const options = { age: `max-age=${age}` };
    compare(`overview data, ${name}, ms`, await time("/overview", "/_.data", 101, options), 1);
  }
  const lists = { ...LISTS, "page 1,000": [await thousandthPage(ours), "state=all&page=1000"] };
  for (const [name, [our, their]] of Object.entries(lists)) {
    compare(
      `list: ${name}, ms`,
      await time(`/tasks?limit=20&${our}`, `/jobs.data?${their}`, 7),
      20,
    );
  }
  const weights = [
    await firstScripts(ours.page, ours.url),
    await firstScripts(ours.page, theirs.url),
  ];
  compare("overview's JavaScript, kB", weights, 1);
  const delays = await delaysOfNewWork(ours, theirs);
  for (const [name, percent] of Object.entries({ median: 50, worst: 100 })) {
    compare(
      `new work shows, ${name}, ms`,
      delays.map((each) => percentile(each, percent)),
      20,
    );
  }

  await Promise.all([ours.close(), theirs.close()]);
  return { table, targets };
}

async function thousandthPage({ read }) {
  let after = "";
  for (let page = 0; page < 40; page++) {
    after = `after=${(await read(`/api/v1/tasks?limit=500&${after}`)).next}`;
  }
  return after;
}

/** The gzipped weight of the scripts that a page's document names, without those for old browsers. */
async function firstScripts(page, url) {
  const html = await (await page.request.get(url)).text();
  const tags = html
    .match(/<(script|link)\b[^>]*\.js"[^>]*>/g)
    .filter((tag) => !/nomodule/i.test(tag));
  let bytes = 0;
  for (const script of new Set(tags.map((tag) => /"([^"]+\.js)"/.exec(tag)[1]))) {
    bytes += gzipSync(await download(url + script)).length;
  }
  return Math.round(bytes / 100) / 10;
}

/**
 * From each send until the queue's page counts it. Ours is an open page in a browser. The peer's
 * does not refresh, so it is reloaded four times a second, beside a pg-boss with default supervision.
 */
async function delaysOfNewWork(ours, theirs) {
  const queue = uniqueName("new");
  const boss = await startBoss(ours.databaseUrl, { supervise: true });
  await boss.createQueue(queue);
  await ours.page.goto(`${ours.url}/queues/${queue}`);
  const tile = ours.page.getByRole("link", { name: /^Depth: / });
  await tile.waitFor();

  const sentAt = [];
  async function watch(readCount, restMilliseconds) {
    const delays = [];
    while (delays.length < SENDS) {
      const count = await readCount();
      while (delays.length < count) {
        delays.push(Math.round(performance.now() - sentAt[delays.length]));
      }
      await sleep(restMilliseconds);
    }
    return delays;
  }
  const watching = Promise.all([
    watch(async () => Number(await tile.textContent()), 50),
    watch(async () => {
      const html = await download(`${theirs.url}/queues/${queue}`);
      return Number(/>Queued<.*?>([\d,]+)</s.exec(html)[1]);
    }, 250),
  ]);
  while (sentAt.length < SENDS) {
    sentAt.push(performance.now());
    await boss.send(queue, {});
    await sleep(SEND_EVERY_MS);
  }
  const delays = await watching;
  await boss.deleteQueue(queue);
  await boss.stop({ graceful: false });
  return delays;
}
