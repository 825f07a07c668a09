import pino from "pino";

/** JSON lines on stderr. Stdout is kept for what a command prints. */
export const log = pino(
  { base: undefined, timestamp: pino.stdTimeFunctions.isoTime },
  process.stderr,
);
