import { command } from "@/lib/auth/operation";
import { Problem } from "@/lib/core/problem";
import { wakeWorkers } from "@/lib/engine/wake-workers";
import { control, controlLift } from "./control.contract";
import { endControl } from "./end-control";
import { queuesConcerned } from "./queues-concerned";
import { controlOf } from "./read-controls";
import { releaseGradually } from "./release-gradually";
import { requireOwnTarget } from "./require-own-target";

/** Lifting a control that has ended is no error: two operators may want the same thing. */
export const liftControl = command({
  permission: "operate",
  input: controlLift,
  output: control,
  async run({ db, actor }, { id, reason }) {
    const stored = await db.control.findUnique({ where: { id } });
    if (!stored) {
      throw Problem.about(404, "id", "is not a control");
    }
    const lifted = controlOf(stored);
    await requireOwnTarget(db, actor, lifted.target);
    if (await endControl(db, stored, { actor, reason })) {
      const queues = await queuesConcerned(db, lifted.target);
      // The first few now, for a prompt effect. `settleControls` releases the rest.
      await (lifted.kind === "shed" ? releaseGradually(db, queues) : wakeWorkers(db, queues));
    }
    return lifted;
  },
});
