import { setTimeout as sleep } from "node:timers/promises";
import { log } from "./log";

export interface Loop {
  name: string;
  restSeconds: number;
  /** Returns true while there is more to do at once. */
  step: () => Promise<boolean> | Promise<void>;
  /** Gets a failure instead of the log. */
  onError?: (error: unknown) => void;
}

/** Repeats a step until `signal` aborts. A failure is logged once, however long it lasts. */
export async function runLoop({ name, restSeconds, step, onError }: Loop, signal: AbortSignal) {
  const report =
    onError ?? ((err: unknown) => log.error({ loop: name, err }, "failed, and will keep trying"));
  let failing = false;
  while (!signal.aborted) {
    let more = false;
    try {
      more = (await step()) === true;
      if (failing && !onError) {
        log.info({ loop: name }, "working again");
      }
      failing = false;
    } catch (error) {
      if (!failing) {
        report(error);
      }
      failing = true;
    }
    if (!more) {
      await sleep(restSeconds * 1000, undefined, { signal }).catch(() => undefined);
    }
  }
}

/** Repeats a step that works in batches until it says that there is no more. */
export async function drain(step: () => Promise<boolean>): Promise<void> {
  let more = true;
  while (more) {
    more = await step();
  }
}
