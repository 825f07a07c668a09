import { command } from "@/lib/auth/operation";
import { Problem } from "@/lib/core/problem";
import { releaseDeferred } from "@/lib/engine/release-deferred";
import { wakeWorkers } from "@/lib/engine/wake-workers";
import { queueNamesInScope } from "@/lib/policy/queues-in-scope";
import { control, controlLift } from "./control.contract";
import { endControl } from "./end-control";
import { controlOf } from "./read-controls";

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
    if (await endControl(db, stored, { actor, reason })) {
      const queues = await queueNamesInScope(db, lifted.target);
      // One batch now, for a prompt effect. `settleControls` releases any more.
      await (lifted.kind === "shed" ? releaseDeferred(db, queues) : wakeWorkers(db, queues));
    }
    return lifted;
  },
});
