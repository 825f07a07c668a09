import { createHash } from "node:crypto";
import type { Task } from "@/lib/db/generated/client";
import type { LedgerEvent } from "./ledger-event";

/**
 * A task's id is its first job's. But pg-boss lets producers give one id to jobs in several queues,
 * and those are different tasks: each after the first gets an id made from its queue and that id.
 */
export function candidateIds(event: LedgerEvent): [own: string, twin: string] {
  const own = event.rootId ?? event.engineId;
  const hex = createHash("sha256").update(`${own} ${event.queue}`).digest("hex");
  return [own, hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5")];
}

export function taskIdOf(event: LedgerEvent, find: (id: string) => Task | undefined): string {
  const [own, twin] = candidateIds(event);
  const first = find(own);
  const isTaken = first?.engineId === event.engineId && first.queue !== event.queue;
  return isTaken || find(twin) ? twin : own;
}
