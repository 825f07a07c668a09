import { releasePace } from "@/lib/controls/release-pace";
import { DAY, MINUTE } from "@/lib/core/time";
import { formatDuration } from "@/lib/core/words";
import { JUDGED } from "./replay.contract";

/** Each step is one transaction under the ledger's lock. */
const MOST_IN_A_STEP = 500;
const FEWEST_IN_LINE = 10;
export const STUCK_SECONDS = DAY;

export interface Standing {
  state: "canary" | "running";
  canary: number;
  perMinute: number | null;
  haltAfter: number;
  usedUntil: number;
  /** In seconds since 1970, like `usedUntil`. */
  now: number;
  stillSeconds: number;
  pending: number;
  unfinished: number;
  /** Those of the unfinished that wait for a worker or are backing off. */
  inLine: number;
  /** Of this round. */
  canaries: { unfinished: number; completed: number; failed: number; diverted: number };
  /** Of the members that have ended after this round's canary: how many are judged, and how many of those failed. */
  latest: { ended: number; failed: number };
}

export type Step =
  | { to: "done" }
  | { to: "running" }
  | { to: "halted"; because: string }
  | { to?: never; start: number };

/** What a replay does next. */
export function planStep(standing: Standing): Step {
  if (standing.pending + standing.unfinished === 0) {
    return { to: "done" };
  }
  if (standing.stillSeconds >= STUCK_SECONDS) {
    return { to: "halted", because: `Nothing has moved for ${formatDuration(STUCK_SECONDS)}.` };
  }
  if (standing.pending === 0) {
    return { start: 0 };
  }
  return standing.state === "canary" ? stepOfCanary(standing) : stepOfRest(standing);
}

/** A canary that is skipped or diverted has shown nothing, so another takes its place, for a while. */
function stepOfCanary({ canary, canaries, pending }: Standing): Step {
  const { unfinished, completed, failed, diverted } = canaries;
  if (failed > 0) {
    return unfinished > 0
      ? { start: 0 }
      : { to: "halted", because: `${failed} of ${failed + completed} in the canary failed.` };
  }
  if (diverted >= canary) {
    return { to: "halted", because: `${diverted} in the canary did not get to finish.` };
  }
  return completed >= canary
    ? { to: "running" }
    : { start: Math.min(pending, canary - completed - unfinished) };
}

/**
 * Few are put in line at a time, however slow the workers are. Otherwise the whole set could be in
 * the queue before the first failure, and halting or stopping would save nothing.
 */
function stepOfRest({
  latest,
  haltAfter,
  perMinute,
  usedUntil,
  now,
  pending,
  inLine,
}: Standing): Step {
  if (latest.failed >= haltAfter) {
    const ended = Math.min(JUDGED, latest.ended);
    return { to: "halted", because: `${latest.failed} of the last ${ended} failed.` };
  }
  if (perMinute === null) {
    return { start: Math.min(pending, MOST_IN_A_STEP) };
  }
  const room = Math.max(FEWEST_IN_LINE, Math.ceil((2 * perMinute) / MINUTE)) - inLine;
  const { allowed } = releasePace(perMinute, usedUntil, now);
  return { start: Math.max(0, Math.min(pending, MOST_IN_A_STEP, room, allowed)) };
}
