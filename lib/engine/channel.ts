import { createHash } from "node:crypto";
import { shortestSpelling } from "@/lib/core/schema-name";

/** pg-boss's own NOTIFY channel. A queue's name on it says that the queue may have work. */
export function channelOf(schemaOption: string): string {
  return `pgboss_${createHash("sha224").update(shortestSpelling(schemaOption)).digest("hex").slice(0, 24)}`;
}

/** Tells a queue's workers to check what they hold. pg-boss ignores it, as the name of no queue. */
export function cancellationIn(queue: string): string {
  return `cancelled in ${queue}`;
}
