import { createDatabase, runSql, startBoss } from "../test/databases";
import { percentile, secondsOf, startStage } from "./stage";

const QUEUE = "noop";
const ROUNDS = 21;

/** A job's whole life, from one plain pg-boss client. */
const SHAPES = {
  "single jobs": {
    target: 0.87,
    jobs: 100,
    async pass(boss) {
      for (let count = 0; count < this.jobs; count++) {
        await boss.send(QUEUE, { count });
        const [{ id }] = await boss.fetch(QUEUE);
        await boss.complete(QUEUE, id);
      }
    },
  },
  "batches of 100": {
    target: 0.85,
    jobs: 1000,
    async pass(boss) {
      for (let count = 0; count < this.jobs; count += 100) {
        await boss.insert(QUEUE, Array(100).fill({ data: { count } }));
        await completeBatch(boss, QUEUE);
      }
    },
  },
};

export async function completeBatch(boss, queue) {
  const jobs = await boss.fetch(queue, { batchSize: 100 });
  await boss.complete(
    queue,
    jobs.map(({ id }) => id),
  );
}

export async function triggers(clusterUrl) {
  const watched = await startStage(clusterUrl);
  const url = await createDatabase(clusterUrl);
  const sides = { none: { url, boss: await startBoss(url) }, ours: watched };
  await sides.none.boss.createQueue(QUEUE);
  await sides.ours.boss.createQueue(QUEUE);

  const [table, targets] = [{}, {}];
  for (const [name, shape] of Object.entries(SHAPES)) {
    const rates = { none: [], ours: [] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const side of round % 2 ? ["ours", "none"] : ["none", "ours"]) {
        // Autovacuum would otherwise come to one side and not the other.
        await runSql(sides[side].url, "VACUUM ANALYZE pgboss.job");
        rates[side].push(shape.jobs / (await secondsOf(() => shape.pass(sides[side].boss))));
      }
    }
    const ratio = percentile(
      rates.ours.map((rate, round) => rate / rates.none[round]),
      50,
    );
    table[name] = {
      "no triggers, jobs/s": Math.round(percentile(rates.none, 50)),
      "with Spillway's, jobs/s": Math.round(percentile(rates.ours, 50)),
    };
    targets[`at least ${shape.target} for ${name}: ${ratio.toFixed(2)}`] = ratio >= shape.target;
  }
  await sides.none.boss.stop({ graceful: false });
  await watched.close();
  return { table, targets };
}
