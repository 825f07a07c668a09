import type { ErrorKind } from "./error-kind.contract";

export interface ReportedError {
  message?: string | null;
  name?: string | null;
  status?: string | number | null;
}

/** What pg-boss writes when it takes a task away from a worker that has not answered. */
const ABANDONED =
  /^job (timed out|heartbeat timeout|failed by timeout)|^pg-boss shut down while active/;
const TIMED_OUT = /timed? ?out|^handler execution exceeded|ETIMEDOUT/i;
const TOO_LARGE = /context.length|too (large|long)/i;
/** Errors in mid-stream, and those that a client wraps after its own retries, have no status. */
const RATE_LIMITED = /rate.?limit|too many requests/i;
const UNAVAILABLE =
  /ECONN(RESET|REFUSED)|fetch failed|^Connection error|socket hang up|overloaded/i;
const HTTP_FAILURE = /^(?:HTTP )?([45]\d\d)\b/;

/** The kind of an error that a plain pg-boss worker threw. Viewers see this in place of its text. */
export function classifyError({ message, name, status }: ReportedError): ErrorKind {
  const text = message ?? "";
  const code = Number((HTTP_FAILURE.exec(String(status)) ?? HTTP_FAILURE.exec(text))?.[1]);

  if (ABANDONED.test(text)) {
    return "worker_lost";
  }
  if (code === 413 || ((code === 400 || code === 429) && TOO_LARGE.test(text))) {
    return "too_large";
  }
  if (code === 429) {
    return "rate_limit";
  }
  if (code === 401 || code === 403) {
    return "auth";
  }
  if (code === 408 || code === 504) {
    return "timeout";
  }
  if (code >= 400) {
    return code >= 500 ? "unavailable" : "invalid";
  }
  if (name === "TimeoutError" || TIMED_OUT.test(text)) {
    return "timeout";
  }
  if (RATE_LIMITED.test(text)) {
    return "rate_limit";
  }
  return UNAVAILABLE.test(text) ? "unavailable" : "other";
}
