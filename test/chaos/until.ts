import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MILLISECONDS = 120_000;

/** Repeats `look` until it gives something, through any errors that the faults cause. */
export async function until(what, look) {
  const deadline = performance.now() + PATIENCE_MILLISECONDS;
  let cause;
  while (performance.now() < deadline) {
    try {
      const found = await look();
      if (found) {
        return found;
      }
    } catch (error) {
      cause = error;
    }
    await sleep(200);
  }
  throw new Error(`Gave up waiting until ${what}.`, { cause });
}
