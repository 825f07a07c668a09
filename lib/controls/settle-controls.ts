import type { Database, Db } from "@/lib/db/client";
import { databaseNow, limitLockWait } from "@/lib/db/sql";
import { wakeWorkers } from "@/lib/engine/wake-workers";
import { endControl } from "./end-control";
import { queuesConcerned } from "./queues-concerned";
import { controlOf } from "./read-controls";
import { releaseGradually } from "./release-gradually";

const LOCK_WAIT_MS = 5000;

/**
 * Tidies up after controls. The gates honour an expiry by themselves; this audits it and wakes the
 * workers. It also releases what ended sheds hold. Returns true if there is more to do at once.
 */
export async function settleControls(database: Database): Promise<boolean> {
  if ((await readExpired(database)).length > 0) {
    await database.$transaction(endExpired);
  }
  let more = false;
  for (const { queue } of await readHoldingQueues(database)) {
    const hasMore = await database.$transaction(async (transaction) => {
      await limitLockWait(transaction, LOCK_WAIT_MS);
      return releaseGradually(transaction, [queue]);
    });
    more ||= hasMore;
  }
  return more;
}

async function endExpired(transaction: Db) {
  await limitLockWait(transaction, LOCK_WAIT_MS);
  for (const control of await readExpired(transaction)) {
    await endControl(transaction, control);
    await wakeWorkers(transaction, await queuesConcerned(transaction, controlOf(control).target));
  }
}

async function readExpired(db: Db) {
  return db.control.findMany({
    where: { endedAt: null, expiresAt: { lte: await databaseNow(db) } },
    orderBy: { id: "asc" },
  });
}

/** The queue with the oldest deferred task is first, and so has first call on its class's room. */
function readHoldingQueues(db: Db) {
  return db.$queryRaw<{ queue: string }[]>`
    SELECT queue FROM spillway.task_count tasks WHERE state = 'deferred' AND count > 0
    ORDER BY (SELECT min(at) FROM spillway.task WHERE state = 'deferred' AND queue = tasks.queue)`;
}
