import pino, { type DestinationStream } from "pino";
import { z } from "zod";
import { maskCredentials, maskStrings } from "./mask-credentials";

export const logLevel = z.enum(
  ["debug", "info", "warn", "error", "silent"],
  "must be debug, info, warn, error or silent",
);

/** A log has no reader who needs these, so it hides them whatever they look like. */
const IN_ADDRESSES = /(?<=[?&](?:code|state|key)=)[^\s&"\\]+|(?<=\/status\/)[\w-]{16,}/gi;

export function createLog(destination: DestinationStream) {
  return pino(
    {
      // `settings` reports a wrong one. The SDK logs too, and must not fail over it.
      level: logLevel.catch("info").parse(process.env.SPILLWAY_LOG_LEVEL),
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (severity, level) => ({ level, severity }) },
      serializers: { err: describeError },
      hooks: { streamWrite: maskLine },
    },
    destination,
  );
}

/** JSON lines on stderr. Stdout is kept for what a command prints. */
export const log = createLog(process.stderr);

function maskLine(line: string): string {
  const mask = (text: string) => maskCredentials(text, "…").replace(IN_ADDRESSES, "…");
  return `${JSON.stringify(maskStrings(JSON.parse(line), mask))}\n`;
}

/** An error's other fields can hold a row's values, a request's headers or a whole connection. */
function describeError(error: unknown) {
  if (!(error instanceof Error)) {
    return { message: String(error) };
  }
  const { type, message, stack, code } = pino.stdSerializers.err(error) as pino.SerializedError & {
    code?: unknown;
  };
  return { type, message, code, stack };
}
