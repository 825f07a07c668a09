import { setTimeout as sleep } from "node:timers/promises";
import { DEADLOCK, errorCode, isUnreachable } from "./errors";

const RESTS_SECONDS = [0.1, 0.5, 1, 2, 3, 4, 5, 5, 5, 5];

/** Sees a write through a restart of the database. It must be safe to make twice. */
export async function persist<Result>(
  write: () => Promise<Result>,
  signal?: AbortSignal,
): Promise<Result> {
  for (const seconds of RESTS_SECONDS) {
    try {
      return await write();
    } catch (error) {
      if (!isUnreachable(error) && errorCode(error) !== DEADLOCK) {
        throw error;
      }
      await sleep(seconds * 1000, undefined, { signal });
    }
  }
  return write();
}
