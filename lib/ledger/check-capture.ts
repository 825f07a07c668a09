import { SetupError } from "@/lib/core/setup-error";
import type { Database, Db } from "@/lib/db/client";
import type { Ledger } from "@/lib/db/generated/client";
import { databaseNow, limitLockWait } from "@/lib/db/sql";
import { requireUsableEngine } from "@/lib/engine/inspect";
import { readSignals, signalFault } from "@/lib/engine/signals";
import { defineFunctions, faultyTriggers } from "@/lib/engine/triggers";
import { restoreEventTable } from "./event-table";
import { withLedger } from "./with-ledger";

/** Creating a trigger waits behind open transactions, and producers then wait behind it. */
export const TRIGGER_LOCK_WAIT_MS = 200;

/** Puts back whatever part of capture has gone, and records any time in which events were lost. */
export function checkCapture(database: Database): Promise<void> {
  return withLedger(database, async (transaction, ledger) => {
    if (!ledger.attached) {
      return;
    }
    let problem = null;
    try {
      await repairCapture(transaction, ledger);
    } catch (error) {
      if (!(error instanceof SetupError)) {
        throw error;
      }
      problem = error.message;
      await signalFault(transaction);
    }
    await recordGap(transaction, ledger);
    await transaction.ledger.updateMany({ data: { problem } });
  });
}

export async function repairCapture(transaction: Db, ledger: Ledger): Promise<void> {
  await restoreEventTable(transaction);
  const faulty = await faultyTriggers(transaction);
  if (faulty.length === 0) {
    return;
  }
  await requireUsableEngine(transaction);
  const disabled = faulty.filter((trigger) => trigger.disabled);
  if (disabled.length > 0) {
    const cure = disabled.map(
      ({ table, name }) => `  ALTER TABLE ${table} ENABLE TRIGGER ${name};`,
    );
    throw new SetupError(
      `Some of Spillway's triggers are disabled. As the tables' owner, run:\n\n${cure.join("\n")}`,
    );
  }

  await defineFunctions(transaction);
  await limitLockWait(transaction, TRIGGER_LOCK_WAIT_MS);
  for (const { create } of faulty) {
    await transaction.$executeRawUnsafe(create);
  }
  if (ledger.checkedAt) {
    await signalFault(transaction);
  }
}

/** A gap runs from the last check that found all well to the latest fault. */
async function recordGap(db: Db, { checkedAt, faultSeenAt }: Ledger) {
  const now = await databaseNow(db);
  const { lastFaultAt } = await readSignals(db);
  if (checkedAt && lastFaultAt && (!faultSeenAt || lastFaultAt > faultSeenAt)) {
    const ongoing = await db.gap.findFirst({ where: { endsAt: { gte: faultSeenAt ?? now } } });
    const continues = ongoing && checkedAt.getTime() - ongoing.endsAt.getTime() < 10_000;
    const startsAt = continues ? ongoing.startsAt : checkedAt;
    await db.gap.upsert({
      where: { startsAt },
      create: { startsAt, endsAt: lastFaultAt },
      update: { endsAt: lastFaultAt },
    });
  }
  await db.ledger.updateMany({ data: { checkedAt: now, faultSeenAt: lastFaultAt } });
}
