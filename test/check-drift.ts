import { migrate } from "../lib/db/migrate";
import { startCluster } from "./postgres-cluster";
import { schemaDrift } from "./schema-drift";

const cluster = await startCluster();
try {
  await migrate(cluster.url, "prisma/migrations");
  const drift = await schemaDrift(cluster.url);
  if (drift) {
    console.error("The Prisma schema is ahead of the migrations. A new migration needs:\n");
    console.log(drift);
    process.exitCode = 1;
  } else {
    console.error("The migrations match the Prisma schema.");
  }
} finally {
  cluster.remove();
}
