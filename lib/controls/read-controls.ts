import type { Db } from "@/lib/db/client";
import type { Control as StoredControl } from "@/lib/db/generated/client";
import { databaseNow } from "@/lib/db/sql";
import type { Control } from "./control.contract";

/** The most controls that can be on at once. The gates look through them on every send and fetch. */
export const MOST_CONTROLS = 500;

/** The controls in force, oldest first. */
export async function readControls(db: Db): Promise<Control[]> {
  const controls = await db.control.findMany({
    where: {
      endedAt: null,
      OR: [{ expiresAt: null }, { expiresAt: { gt: await databaseNow(db) } }],
    },
    orderBy: { createdAt: "asc" },
  });
  return controls.map(controlOf);
}

export function controlOf(stored: StoredControl): Control {
  const { id, kind, mode, queue, className, author, reason, createdAt, expiresAt } = stored;
  const target = queue === null ? { class: className ?? undefined } : { queue };
  return { id, kind, mode, target, author, reason, createdAt, expiresAt };
}

export function auditTargetOf({ queue, className }: StoredControl) {
  return queue === null
    ? ({ targetKind: "class", target: className ?? "" } as const)
    : ({ targetKind: "queue", target: queue } as const);
}
