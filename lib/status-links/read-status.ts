import { Problem } from "@/lib/core/problem";
import { secondsBetween } from "@/lib/core/time";
import type { Db } from "@/lib/db/client";
import { readFrontOfLine, readWaitingJob } from "@/lib/engine/ready-jobs";
import { findPlace, type Place, readSituation } from "@/lib/tasks/place-in-line";
import { isFinished } from "@/lib/tasks/task-states.contract";
import { NO_OUTLOOK, type Outlook, outlookOf } from "./outlook";
import { isQueueRateLimited } from "./rate-limited";
import { readChildren } from "./read-children";
import { type Facts, type KnownTask, readFacts, theTask } from "./read-facts";
import { SharedReads } from "./shared-reads";
import type { PublicStatus } from "./status.contract";

type Standing = Pick<PublicStatus, "status"> & Partial<PublicStatus>;

const MOST_SUCCESSORS = 25;
const NO_PLACE: Place = { ahead: 0, aheadIsCapped: false };

const UNKNOWN = {
  ...NO_OUTLOOK,
  progress: null,
  acceptedAt: null,
  startedAt: null,
  finishedAt: null,
};

/** What an end user may know of a task, read afresh. The caller checks the permission. An unknown task is a 404. */
export async function readStatus(db: Db, taskId: string): Promise<PublicStatus> {
  const facts = await readFacts(db, theTask(taskId));
  const status = facts && (await statusOf(db, facts, { isShared: false }));
  if (!status) {
    throw Problem.about(404, "id", "is not a task in the ledger");
  }
  return status;
}

/** Null for an unknown task. */
export async function statusOf(
  db: Db,
  task: Facts,
  { isShared }: { isShared: boolean },
): Promise<PublicStatus | null> {
  const { now, asOf } = task;
  const ledgerAge = secondsBetween(asOf ?? now, now);
  if (task.state === null) {
    const unseen = await findUnseenTask(db, task);
    return unseen && { status: "accepted", ...UNKNOWN, ...unseen, ageSeconds: ledgerAge };
  }

  const reads = new SharedReads(db, now, isShared);
  const current = await followSuccessors(db, task);
  const { status, ...standing }: Standing = current
    ? await readStanding(reads, current)
    : { status: "in_progress" };
  return {
    status: status === "accepted" && current?.id !== task.id ? "in_progress" : status,
    ...UNKNOWN,
    ...standing,
    acceptedAt: task.acceptedAt,
    startedAt: task.firstStartedAt,
    ageSeconds: Math.max(ledgerAge, secondsBetween(reads.oldest, now)),
  };
}

/** A task that the ledger has yet to see, with when it was accepted if that is known. */
async function findUnseenTask(db: Db, { id: taskId, asOf, isBackfilled }: Facts) {
  const intake = await db.intake.findUnique({ where: { taskId } });
  const fresh = { taskId, ...(isBackfilled && asOf && { createdAt: { gte: asOf } }) };
  const isKnown = intake ?? (await db.statusLink.findFirst({ where: fresh }));
  return isKnown && { acceptedAt: intake?.at ?? null };
}

/**
 * The task that now carries this one's work: itself, its fallback or its join, and so on.
 * Null if the ledger has yet to see that task, or if it is too far along the chain.
 */
async function followSuccessors(db: Db, first: KnownTask): Promise<KnownTask | null> {
  let task: KnownTask | null = first;
  for (let followed = 0; task?.successorId && followed < MOST_SUCCESSORS; followed += 1) {
    task = await readKnownTask(db, task.successorId);
  }
  return task?.successorId ? null : task;
}

async function readKnownTask(db: Db, id: string): Promise<KnownTask | null> {
  const facts = await readFacts(db, theTask(id));
  return facts?.state ? facts : null;
}

async function readStanding(reads: SharedReads, task: KnownTask): Promise<Standing> {
  const { state, progress } = task;
  if (isFinished(state)) {
    return {
      status: state === "completed" ? "done" : "failed",
      note: state === "cancelled" || state === "expired" ? state : null,
      finishedAt: task.at,
    };
  }
  if (state === "blocked") {
    return readJoinStanding(reads, task);
  }
  if (state === "needs_action") {
    return { status: state, progress };
  }
  const status = task.attempts > 0 || task.carriedRun > 0 ? "in_progress" : "accepted";
  return { status, progress, ...(await readOutlook(reads, task, await readPlace(reads, task))) };
}

/** A join is as far along as its children are, and held up by what holds them up. */
async function readJoinStanding(reads: SharedReads, join: KnownTask): Promise<Standing> {
  const children = await reads.get(readChildren, "children", join.id);
  if (!children) {
    return { status: "accepted", note: "blocked" };
  }
  const progress = { share: children.completedShare, label: null };
  if (children.needAPerson) {
    return { status: "needs_action", progress };
  }
  const next = children.nextId && (await readKnownTask(reads.db, children.nextId));
  const isWaiting = next && !isFinished(next.state);
  const { delay } = isWaiting ? await readOutlook(reads, next, NO_PLACE) : NO_OUTLOOK;
  return { status: "in_progress", delay, progress };
}

async function readPlace(reads: SharedReads, task: KnownTask): Promise<Place> {
  const { state, queue, at, engineId } = task;
  if (state === "running" || state === "deferred") {
    return NO_PLACE;
  }
  const placeIn = (since?: Date) =>
    findPlace(
      engineId,
      (most) => reads.get((db) => readFrontOfLine(db, queue, most), `first ${most}`, queue, since),
      () => reads.get((db) => readWaitingJob(db, queue, engineId), "job", task.id, since),
    );
  const place = await placeIn();
  // A line from before the task joined it lacks others that joined ahead of it.
  return state === "ready" && !place.aheadIsCapped && reads.oldest < at ? placeIn(at) : place;
}

async function readOutlook(reads: SharedReads, task: KnownTask, place: Place): Promise<Outlook> {
  const situation = await reads.get(readSituation, "situation", task.queue);
  const rateLimited =
    task.backsOffFromRateLimit ||
    (task.state === "ready" && (await reads.get(isQueueRateLimited, "rate limit", task.queue)));
  return situation ? outlookOf(task, { ...place, situation, rateLimited }, reads.now) : NO_OUTLOOK;
}
