/** Worst first. */
export const VERDICTS = [
  "stalled",
  "falling_behind",
  "paused",
  "recovering",
  "absorbing",
  "healthy",
  "idle",
] as const;

export type Verdict = (typeof VERDICTS)[number];
