import { createHash } from "node:crypto";
import { settings } from "@/lib/core/settings";
import type { Db } from "@/lib/db/client";

/** A worker that listens for sends polls only every 30 s, so it is told of work that we free. */
export async function wakeWorkers(db: Db, queues: string[]): Promise<void> {
  const digest = createHash("sha224").update(settings().PGBOSS_SCHEMA).digest("hex");
  const channel = `pgboss_${digest.slice(0, 24)}`;
  await db.$executeRaw`SELECT pg_notify(${channel}, queue) FROM unnest(${queues}::text[]) queue`;
}
