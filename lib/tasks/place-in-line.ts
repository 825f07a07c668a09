import type { Db } from "@/lib/db/client";
import type { Task } from "@/lib/db/generated/client";
import { type JobInLine, readFrontOfLine, readWaitingJob } from "@/lib/engine/ready-jobs";
import type { Situation } from "@/lib/metrics/judge";
import { readSituations } from "@/lib/metrics/read-situations";
import { readAsOf } from "@/lib/metrics/read-window";
import { queuesInScope } from "@/lib/policy/queues-in-scope";

const FRONT = 200;
const MOST_COUNTED = 10_000;

export interface Place {
  /** Ready tasks that a worker would take first. */
  ahead: number;
  /** There may be more than were counted. */
  aheadIsCapped: boolean;
}

export type PlaceInLine = Place & { situation: Situation };

export async function readPlaceInLine(db: Db, task: Task): Promise<PlaceInLine | undefined> {
  const situation = await readSituation(db, task.queue);
  const readLine = (most: number) => readFrontOfLine(db, task.queue, most);
  const readJob = () => readWaitingJob(db, task.queue, task.engineId);
  return situation && { situation, ...(await findPlace(task.engineId, readLine, readJob)) };
}

export async function readSituation(db: Db, queue: string): Promise<Situation | undefined> {
  const [found] = await readSituations(db, await queuesInScope(db, { queue }), await readAsOf(db));
  return found?.situation;
}

/**
 * The line comes from pg-boss, as the ledger knows no job's priority. A task that is not in it has the
 * place at which it would join, or none ahead if a worker has just taken it.
 */
export async function findPlace(
  engineId: string,
  readLine: (most: number) => Promise<JobInLine[]>,
  readJob: () => Promise<JobInLine | undefined>,
): Promise<Place> {
  const isIt = ([id]: JobInLine) => id === engineId;
  const front = await readLine(FRONT);
  const line = front.length < FRONT || front.some(isIt) ? front : await readLine(MOST_COUNTED);
  let ahead = line.findIndex(isIt);
  if (ahead < 0) {
    const job = line.length > 0 && (await readJob());
    ahead = job ? line.findLastIndex((other) => goesBefore(other, job)) + 1 : 0;
  }
  return { ahead, aheadIsCapped: ahead === MOST_COUNTED };
}

function goesBefore([, priority, sentAt]: JobInLine, [, itsPriority, itsSentAt]: JobInLine) {
  return priority === itsPriority ? sentAt <= itsSentAt : priority > itsPriority;
}
