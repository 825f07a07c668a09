import { recordAudit } from "@/lib/audit/record-audit";
import type { Actor } from "@/lib/auth/roles.contract";
import { Problem } from "@/lib/core/problem";
import { addSeconds } from "@/lib/core/time";
import { formatExactDuration } from "@/lib/core/words";
import type { Db } from "@/lib/db/client";
import { databaseNow } from "@/lib/db/sql";
import type { Control } from "./control.contract";
import { auditTargetOf, controlOf, MOST_CONTROLS } from "./read-controls";

export const DONE = {
  pause: "Paused processing",
  defer: "Shed intake, deferring new tasks",
  refuse: "Shed intake, refusing new tasks",
};

interface Order
  extends
    Pick<Control, "kind" | "target" | "reason">,
    Partial<Pick<Control, "mode" | "limit" | "value" | "rule">> {
  forSeconds?: number | undefined;
  /** For the audit log, which adds how long it lasts. */
  done: string;
}

export async function hasRoomForControl(db: Db): Promise<boolean> {
  return (await db.control.count({ where: { endedAt: null } })) < MOST_CONTROLS;
}

/** Stores and audits a control whose target is known to exist. */
export async function putControl(transaction: Db, actor: Actor, order: Order): Promise<Control> {
  const { target, limit, forSeconds, done, ...fields } = order;
  if (!(await hasRoomForControl(transaction))) {
    throw new Problem(409, `${MOST_CONTROLS} controls are on already. Lift some first.`);
  }

  const now = await databaseNow(transaction);
  const { class: className, ...otherTarget } = target;
  const created = await transaction.control.create({
    data: {
      ...fields,
      ...otherTarget,
      className,
      limitName: limit,
      author: actor.name,
      createdAt: now,
      expiresAt: forSeconds ? addSeconds(now, forSeconds) : null,
    },
  });
  if (order.kind === "shed") {
    await giveStamp(transaction, created.id);
  }

  const lasting = forSeconds ? `for ${formatExactDuration(forSeconds)}` : "until lifted";
  await recordAudit(transaction, actor, {
    ...auditTargetOf(created),
    action: `control.${order.kind}`,
    summary: `${done}, ${lasting}`,
    reason: order.reason,
  });
  return controlOf(created);
}

/**
 * A shed defers tasks to its expiry, so they start then even with Spillway down, or else to the year
 * 2999 (`infinity` breaks pg-boss's `update`). The first microsecond after that which no other shed
 * has taken marks the tasks as this one's.
 */
async function giveStamp(transaction: Db, id: string) {
  await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('spillway.stamp'))`;
  await transaction.$executeRaw`
    UPDATE spillway.control shed SET stamp = (
      SELECT candidate FROM generate_series(1, 1 + (SELECT count(stamp) FROM spillway.control)) step,
        LATERAL (SELECT coalesce(shed.expires_at, '2999-01-01Z') + step * interval '1 microsecond' AS candidate) next
      WHERE NOT EXISTS (SELECT FROM spillway.control WHERE stamp = candidate)
      LIMIT 1)
    WHERE id = ${id}::uuid`;
}
