import { migrate } from "@/lib/db/migrate";
import { createDatabase, nameOf, startBoss } from "./databases";
import { startCluster } from "./postgres-cluster";

export default async function setUp(project) {
  const cluster = await startCluster();
  project.provide("clusterUrl", cluster.url);
  project.provide("template", await createTemplate(cluster.url));
  return () => cluster.remove();
}

/** Copying the tables of pg-boss and Spillway is quicker than creating them for each test. */
async function createTemplate(clusterUrl) {
  const url = await createDatabase(clusterUrl);
  await (await startBoss(url)).stop({ graceful: false });
  await migrate(url, "prisma/migrations");
  return nameOf(url);
}
