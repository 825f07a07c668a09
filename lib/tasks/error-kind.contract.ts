export const ERROR_KINDS = [
  "rate_limit",
  "unavailable",
  "timeout",
  "worker_lost",
  "auth",
  "invalid",
  "too_large",
  "other",
] as const;

export type ErrorKind = (typeof ERROR_KINDS)[number];
