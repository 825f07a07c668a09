import pino, { type DestinationStream } from "pino";
import { z } from "zod";

export const logLevel = z.enum(
  ["debug", "info", "warn", "error", "silent"],
  "must be debug, info, warn, error or silent",
);

const SECRETS = [
  /(?<=:\/\/[^\s:/"]{0,200}:)[^\s/"]+(?=@)/g,
  /(?<=[?&](?:password|token|code|state|key|secret)=)[^\s&"\\]+/gi,
  /(?<=\bBearer |\bspw_|\bwhsec_|\/status\/)[\w.~+=-]{16,}/g,
];

export function createLog(destination: DestinationStream) {
  return pino(
    {
      // `settings` reports a wrong one. The SDK logs too, and must not fail over it.
      level: logLevel.catch("info").parse(process.env.SPILLWAY_LOG_LEVEL),
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (severity, level) => ({ level, severity }) },
      serializers: { err: describeError },
      hooks: {
        streamWrite: (line) => SECRETS.reduce((text, secret) => text.replace(secret, "…"), line),
      },
    },
    destination,
  );
}

/** JSON lines on stderr. Stdout is kept for what a command prints. */
export const log = createLog(process.stderr);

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
