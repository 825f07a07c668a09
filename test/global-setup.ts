import { startCluster } from "./postgres-cluster";

export default async function setUp(project) {
  const cluster = await startCluster();
  project.provide("clusterUrl", cluster.url);
  return () => cluster.remove();
}
