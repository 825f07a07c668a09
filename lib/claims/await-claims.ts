import { Bell } from "@/lib/engine/client/bell";
import type { Engine } from "@/lib/engine/client/engine";
import { readNextDue, readReady } from "@/lib/engine/client/read-line";
import type { Destination } from "@/lib/intake/insert-tasks";
import { takeClaims } from "./take-claims";

/** Announcements can be lost, and pg-boss makes none when it retries a lost worker's task. */
export const POLL_SECONDS = 2;

export interface Wanted extends Destination {
  /** How many tasks there is room for. Ring the queue when that rises. */
  room: () => number;
  pollSeconds: number;
  /** Leaves tasks in the queue until they fill the room, or the oldest has waited this long. */
  gatherSeconds?: number | undefined;
}

/** Looks at least once. Returns as soon as there are tasks to start, or with none on `signal`. */
export async function awaitClaims(engine: Engine, wanted: Wanted, signal: AbortSignal) {
  const bell = new Bell();
  const stopListening = engine.on(wanted.queue, bell.ring);
  let dueSince: string | null = null;
  try {
    do {
      bell.reset();
      const room = wanted.room();
      if (room === 0) {
        await bell.wait(wanted.pollSeconds, signal);
        continue;
      }
      const gatherFor = await secondsLeftToGather(engine, wanted, room);
      const { claims, retrySeconds } =
        gatherFor > 0
          ? { claims: [], retrySeconds: gatherFor }
          : await takeClaims(engine, wanted, room);
      if (claims.length > 0) {
        return claims;
      }
      const due = await readNextDue(engine, wanted.queue, dueSince);
      dueSince = due.now;
      const seconds = Math.min(wanted.pollSeconds, due.seconds ?? Infinity, retrySeconds);
      await bell.wait(Math.max(0, seconds), signal);
    } while (!signal.aborted);
    return [];
  } finally {
    stopListening();
  }
}

async function secondsLeftToGather(engine: Engine, { queue, gatherSeconds }: Wanted, room: number) {
  if (gatherSeconds === undefined) {
    return 0;
  }
  const { count, oldestSeconds } = await readReady(engine, engine.session, queue, room);
  if (oldestSeconds === null) {
    return Infinity;
  }
  return count === room ? 0 : Math.max(0, gatherSeconds - oldestSeconds);
}
