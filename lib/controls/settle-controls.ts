import type { Database } from "@/lib/db/client";
import { databaseNow, limitLockWait } from "@/lib/db/sql";
import { releaseDeferred } from "@/lib/engine/release-deferred";
import { wakeWorkers } from "@/lib/engine/wake-workers";
import { queueNamesInScope } from "@/lib/policy/queues-in-scope";
import { endControl } from "./end-control";
import { controlOf } from "./read-controls";

/**
 * Tidies up after controls. The gates honour an expiry by themselves; this audits it and wakes the
 * workers. It also frees what an ended shed still holds, as when a producer commits after the lift.
 * Returns true if there is more to free.
 */
export function settleControls(database: Database): Promise<boolean> {
  return database.$transaction(async (transaction) => {
    await limitLockWait(transaction, 1000);
    const expired = await transaction.control.findMany({
      where: { endedAt: null, expiresAt: { lte: await databaseNow(transaction) } },
      orderBy: { id: "asc" },
    });
    for (const control of expired) {
      await endControl(transaction, control);
      await wakeWorkers(
        transaction,
        await queueNamesInScope(transaction, controlOf(control).target),
      );
    }

    const holding = await transaction.taskCount.findMany({
      where: { state: "deferred", count: { gt: 0 } },
    });
    return (
      holding.length > 0 &&
      releaseDeferred(
        transaction,
        holding.map(({ queue }) => queue),
      )
    );
  });
}
