import { recordAudit } from "@/lib/audit/record-audit";
import { type Actor, SPILLWAY_ITSELF } from "@/lib/auth/roles.contract";
import type { Db } from "@/lib/db/client";
import type { Control } from "@/lib/db/generated/client";
import { databaseNow } from "@/lib/db/sql";
import { auditTargetOf } from "./read-controls";

type Ending = { actor: Actor; reason?: string | undefined } | "expired";

/** Ends a control and audits that, once however many ask. Returns false if it had ended already. */
export async function endControl(
  transaction: Db,
  control: Control,
  ending: Ending,
): Promise<boolean> {
  const expiredAt = ending === "expired" ? control.expiresAt : null;
  const endedAt = expiredAt ?? (await databaseNow(transaction));
  const { count } = await transaction.control.updateMany({
    where: { id: control.id, endedAt: null },
    data: { endedAt },
  });
  if (count === 0) {
    return false;
  }

  const entry = { ...auditTargetOf(control), at: endedAt };
  const what = `${control.kind} set by ${control.author}`;
  await (ending === "expired"
    ? recordAudit(transaction, SPILLWAY_ITSELF, {
        ...entry,
        action: "control.expire",
        summary: `The ${what} expired`,
      })
    : recordAudit(transaction, ending.actor, {
        ...entry,
        action: "control.lift",
        summary: `Lifted the ${what}`,
        reason: ending.reason,
      }));
  return true;
}
