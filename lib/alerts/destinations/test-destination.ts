import { randomUUID } from "node:crypto";
import { recordAudit } from "@/lib/audit/record-audit";
import { command } from "@/lib/auth/operation";
import { byId } from "@/lib/core/fields.contract";
import { databaseNow } from "@/lib/db/sql";
import { testMessage } from "../delivery/compose";
import { delivery } from "../delivery/delivery.contract";
import { deliveryOf } from "../delivery/list-deliveries";
import { requireDestination } from "./read-destinations";

/** The test goes through the outbox as an alert would, but is tried only once. */
export const testDestination = command({
  permission: "manageAlerts",
  input: byId,
  output: delivery,
  async run({ db, actor }, { id }) {
    const { name } = await requireDestination(db, id);
    const now = await databaseNow(db);
    const thread = randomUUID();
    const queued = await db.delivery.create({
      data: {
        destinationId: id,
        thread,
        message: testMessage(thread, now),
        createdAt: now,
        dueAt: now,
      },
    });
    await recordAudit(db, actor, {
      action: "destination.test",
      targetKind: "destination",
      target: name,
      summary: "Sent a test message",
    });
    return deliveryOf({ ...queued, destination: { name } });
  },
});
