import { runSql } from "../test/databases";
import { startCluster } from "../test/postgres-cluster";

/** What a server of this size would be given. The defaults suit a far smaller one. */
const SETTINGS = {
  shared_buffers: "4GB",
  max_wal_size: "8GB",
  shared_preload_libraries: "pg_stat_statements",
};

/** A throwaway server, or the one in BENCH_DATABASE_URL, where the large databases are kept for next time. */
export async function benchCluster() {
  if (process.env.BENCH_DATABASE_URL) {
    return { url: process.env.BENCH_DATABASE_URL, remove: () => undefined };
  }
  const cluster = await startCluster();
  for (const [name, value] of Object.entries(SETTINGS)) {
    await runSql(cluster.url, `ALTER SYSTEM SET ${name} = '${value}'`);
  }
  cluster.stop();
  cluster.start();
  return cluster;
}
