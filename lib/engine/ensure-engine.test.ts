import { getConstructionPlans } from "pg-boss";
import PgBoss11 from "pg-boss-11";
import { expect, inject, it, onTestFinished } from "vitest";
import { connect } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { createDatabase, runSql } from "@/test/databases";
import { loseRace, oneSharedConnection } from "@/test/lose-race";
import { ensureEngine } from "./ensure-engine";

const newDatabase = () => createDatabase(inject("clusterUrl"));

function ensureAt(url) {
  const database = connect(url);
  onTestFinished(() => database.$disconnect());
  return ensureEngine(database, url);
}

it("lets one of several that start at once create pg-boss, and say so", async () => {
  const url = await newDatabase();
  const created = await Promise.all([ensureAt(url), ensureAt(url), ensureAt(url)]);
  expect(created.toSorted()).toEqual([false, false, true]);
});

it.each([
  ["a replica", getConstructionPlans("pgboss")],
  ["an application on pg-boss 11", PgBoss11.getConstructionPlans("pgboss")],
])("behind PgBouncer, keeps the pg-boss that %s creates first", async (_rival, plans) => {
  const url = await newDatabase();
  const pooled = await oneSharedConnection(url);
  await migrate(pooled, "prisma/migrations");
  await runSql(pooled, "SELECT to_regnamespace('pgboss')");

  const uncommitted = plans.replace(/COMMIT;\s*$/, "");
  expect(await loseRace(url, uncommitted, () => ensureAt(pooled))).toBe(false);
  const version = Number(/version\(version\) VALUES \('(\d+)'\)/.exec(plans)[1]);
  expect(await runSql(url, "SELECT version FROM pgboss.version")).toEqual([{ version }]);
});

it("reports a failure that leaves no pg-boss", async () => {
  const url = await newDatabase();
  await runSql(url, "CREATE SCHEMA pgboss; CREATE TABLE pgboss.queue ()");
  await expect(ensureAt(url)).rejects.toThrow('"queue" already exists');
});
