import { secondsBetween } from "@/lib/core/time";
import type { Task } from "@/lib/db/generated/client";
import { judge } from "@/lib/metrics/judge";
import type { PlaceInLine } from "@/lib/tasks/place-in-line";
import type { PublicStatus } from "./status.contract";

type Outlook = Pick<PublicStatus, "note" | "estimate">;

/** Throughput wavers, so the time in line is given with this much room on either side. */
const LINE_SPREAD = 1.5;

/** What to tell an end user about an unfinished task. No estimate is better than a made-up one. */
export function outlookOf(
  task: Pick<Task, "state" | "at" | "tries">,
  place: PlaceInLine,
  now: Date,
): Outlook {
  const { situation, ahead, aheadIsCapped } = place;
  const { usualRunP50: typical, usualRunP95: slow, finishedPerSecond } = situation;
  const estimate = (earliestStart: number, latestStart: number) =>
    typical === null || slow === null
      ? null
      : {
          fromSeconds: Math.max(0, Math.floor(earliestStart + typical)),
          toSeconds: Math.ceil(latestStart + slow),
        };

  if (task.state === "running") {
    const elapsed = secondsBetween(task.at, now);
    return slow !== null && elapsed >= slow
      ? { note: "slow", estimate: null }
      : { note: null, estimate: estimate(-elapsed, -elapsed) };
  }
  const { verdict } = judge(situation);
  if (task.state === "deferred" || verdict === "paused" || verdict === "stalled") {
    return { note: "held", estimate: null };
  }
  if (task.state === "blocked" || task.state === "needs_action") {
    return { note: null, estimate: null };
  }

  const note = task.state === "scheduled" ? "scheduled" : task.tries > 0 ? "retrying" : null;
  if (aheadIsCapped || (ahead > 0 && finishedPerSecond === 0)) {
    return { note, estimate: null };
  }
  const untilDue = secondsBetween(now, task.at);
  const inLine = ahead === 0 ? 0 : ahead / finishedPerSecond;
  // Even the first in line may have to wait for a worker to finish what it has.
  const forAWorker = situation.running > 0 ? (typical ?? 0) : 0;
  return {
    note,
    estimate: estimate(
      Math.max(untilDue, inLine / LINE_SPREAD),
      Math.max(untilDue, inLine * LINE_SPREAD) + forAWorker,
    ),
  };
}
