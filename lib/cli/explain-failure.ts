import { inspect } from "node:util";
import { Problem } from "@/lib/core/problem";
import { SetupError } from "@/lib/core/setup-error";
import { errorCode, isUnreachable } from "@/lib/db/errors";

/** A sentence for what the user can mend, and the whole error for what is a fault of Spillway's. */
export function explainFailure(error: unknown): string {
  if (error instanceof SetupError || error instanceof Problem) {
    return error.message;
  }
  if (error instanceof Error && isUnreachable(error)) {
    const cause = error.message.trim().split("\n").at(-1) || errorCode(error);
    return `Could not connect to the database: ${cause}\nCheck DATABASE_URL, and that the server is running.`;
  }
  return inspect(error);
}
