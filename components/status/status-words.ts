import { DAY, HOUR, MINUTE } from "@/lib/core/time";
import type { PublicStatus } from "@/lib/status-links/status.contract";

export const HEADLINES: Record<PublicStatus["status"], string> = {
  accepted: "Accepted",
  in_progress: "In progress",
  needs_action: "Needs action",
  done: "Done",
  failed: "Failed",
};

const EXPLANATIONS: Record<PublicStatus["status"] | NonNullable<PublicStatus["note"]>, string> = {
  accepted: "Your task is waiting for its turn.",
  in_progress: "Your task is being worked on.",
  needs_action: "Someone has to look at your task before it can go on.",
  done: "Your task is complete.",
  failed: "Your task could not be completed.",
  scheduled: "Your task is scheduled to start later.",
  held: "Work is on hold for now. Your task will go on when it resumes.",
  retrying: "Your task hit a problem, and will be tried again.",
  slow: "Your task is taking longer than usual.",
  cancelled: "Your task was cancelled.",
};

export function explanationOf({ status, note }: Pick<PublicStatus, "status" | "note">): string {
  return EXPLANATIONS[note ?? status];
}

/** The range is rounded outward, so that it never promises more than was estimated. */
export function timeLeftInWords(estimate: PublicStatus["estimate"]): string {
  if (!estimate) {
    return "No estimate right now";
  }
  const { fromSeconds, toSeconds } = estimate;
  if (toSeconds <= MINUTE) {
    return "Probably under a minute";
  }
  const [size, unit] =
    toSeconds > 3 * DAY
      ? [DAY, "days"]
      : toSeconds > 2 * HOUR
        ? [HOUR, "hours"]
        : [MINUTE, "minutes"];
  const [from, to] = [Math.floor(fromSeconds / size), Math.ceil(toSeconds / size)];
  return from === 0 || from === to
    ? `Probably within ${to} ${unit}`
    : `Probably ${from} to ${to} ${unit}`;
}
