import type { Db } from "@/lib/db/client";
import type { Task } from "@/lib/db/generated/client";
import { readQueues } from "@/lib/policy/read-queues";
import { Changes } from "./changes";
import { foldEvent } from "./fold-event";
import type { LedgerEvent } from "./ledger-event";
import { saveChanges } from "./save-changes";
import { candidateIds, taskIdOf } from "./task-identity";

/**
 * Folds events into the ledger and deletes them. Both happen in the caller's transaction, which
 * holds the ledger's lock, so each event counts exactly once whenever the process dies.
 */
export async function foldBatch(transaction: Db, events: LedgerEvent[]): Promise<void> {
  if (events.length === 0) {
    return;
  }
  const stored = await readTasks(transaction, [...new Set(events.flatMap(candidateIds))]);
  const queues = await readQueues(transaction);
  const waitTargets = new Map(queues.map((queue) => [queue.name, queue.waitTargetSeconds]));

  const changes = new Changes();
  const find = (id: string) => changes.tasks.get(id) ?? stored.get(id);
  for (const event of events) {
    const id = taskIdOf(event, find);
    const waitTargetSeconds = waitTargets.get(event.queue) ?? Infinity;
    foldEvent(event, { id, known: find(id), waitTargetSeconds, changes });
  }

  await saveChanges(transaction, changes);
  const ids = events.map((event) => event.id);
  await transaction.$executeRaw`DELETE FROM spillway.event WHERE id = ANY(${ids}::bigint[])`;
}

async function readTasks(db: Db, ids: string[]): Promise<Map<string, Task>> {
  const tasks = await db.task.findMany({ where: { id: { in: ids } } });
  return new Map(tasks.map((task) => [task.id, task]));
}
