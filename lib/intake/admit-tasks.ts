import { MINUTE } from "@/lib/core/time";
import { countOf } from "@/lib/core/words";
import type { Session } from "@/lib/engine/client/session";
import { describeAdmission, roomIn } from "@/lib/ladder/admission";
import { readAdmissions } from "@/lib/ladder/read-admissions";
import { readLimits } from "@/lib/limits/limits";
import { type Door, dueInSeconds } from "./door";
import type { NewTask } from "./insert-tasks";
import { ShedError } from "./refusals";

/**
 * Holds one send to the admission limits, which the shed that follows it would be too late for. The
 * send is refused whole, or else the tasks that do not fit are marked to be deferred.
 */
export async function admitTasks(session: Session, door: Door, queue: string, tasks: NewTask[]) {
  if (!door.hasAdmissionLimit || door.shed !== null) {
    return;
  }
  const due = tasks.filter((task) => dueInSeconds(door, task) === 0);
  const admissions = await readAdmissions(session, await readLimits(session), queue);
  const full = admissions.find((one) => one.whenFull === "refuse" && roomIn([one]) < due.length);
  if (full) {
    throw new ShedError(
      queue,
      MINUTE,
      `The ${full.kind} "${full.name}" has room for ${countOf(roomIn([full]), "more task")}: ${describeAdmission(full)}. Send fewer, or try again later.`,
    );
  }
  for (const task of due.slice(roomIn(admissions))) {
    task.overflows = true;
  }
}
