import { recordAudit } from "@/lib/audit/record-audit";
import { command } from "@/lib/auth/operation";
import { Problem } from "@/lib/core/problem";
import { addSeconds } from "@/lib/core/time";
import { formatExactDuration } from "@/lib/core/words";
import type { Db } from "@/lib/db/client";
import { databaseNow } from "@/lib/db/sql";
import { requireClass } from "@/lib/policy/read-classes";
import { requireQueue } from "@/lib/policy/read-queues";
import { control, newControl } from "./control.contract";
import { auditTargetOf, controlOf, MOST_CONTROLS } from "./read-controls";

const DONE = {
  pause: "Paused processing",
  defer: "Shed intake, deferring new tasks",
  refuse: "Shed intake, refusing new tasks",
};

export const createControl = command({
  permission: "operate",
  input: newControl,
  output: control,
  async run({ db, actor }, { kind, target, mode = "defer", reason, forSeconds }) {
    if (target.queue !== undefined) {
      await requireQueue(db, target.queue, "target.queue");
    }
    if (target.class !== undefined) {
      await requireClass(db, target.class, "target.class");
    }
    if ((await db.control.count({ where: { endedAt: null } })) >= MOST_CONTROLS) {
      throw new Problem(409, `${MOST_CONTROLS} controls are on already. Lift some first.`);
    }

    const now = await databaseNow(db);
    const created = await db.control.create({
      data: {
        kind,
        mode: kind === "shed" ? mode : null,
        queue: target.queue,
        className: target.class,
        author: actor.name,
        reason,
        createdAt: now,
        expiresAt: forSeconds ? addSeconds(now, forSeconds) : null,
      },
    });
    if (kind === "shed") {
      await giveStamp(db, created.id);
    }

    const lasting = forSeconds ? `for ${formatExactDuration(forSeconds)}` : "until lifted";
    await recordAudit(db, actor, {
      ...auditTargetOf(created),
      action: `control.${kind}`,
      summary: `${DONE[kind === "pause" ? kind : mode]}, ${lasting}`,
      reason,
    });
    return controlOf(created);
  },
});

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
