import { Problem } from "@/lib/core/problem";
import { secondsBetween } from "@/lib/core/time";
import type { Db } from "@/lib/db/client";
import type { Task } from "@/lib/db/generated/client";
import { databaseNow, queryOne, sql } from "@/lib/db/sql";
import { readLedger } from "@/lib/ledger/with-ledger";
import { readPlaceInLine } from "@/lib/tasks/place-in-line";
import { isFinished } from "@/lib/tasks/task-states.contract";
import { followSuccessors } from "./follow-successors";
import { NO_OUTLOOK, type Outlook, outlookOf } from "./outlook";
import { readChildren } from "./read-children";
import { isRateLimited } from "./rate-limited";
import type { PublicStatus } from "./status.contract";

type Standing = Pick<PublicStatus, "status"> & Partial<PublicStatus>;

const UNKNOWN = {
  ...NO_OUTLOOK,
  progress: null,
  acceptedAt: null,
  startedAt: null,
  finishedAt: null,
};

/** What an end user may know of a task. The caller checks the permission. An unknown task is a 404. */
export async function readStatus(db: Db, taskId: string): Promise<PublicStatus> {
  const now = await databaseNow(db);
  const { asOf, backfilledAt } = await readLedger(db);
  const ageSeconds = secondsBetween(asOf ?? now, now);
  const task = await db.task.findUnique({ where: { id: taskId } });
  if (!task) {
    const acceptedAt = await requireUnseenTask(db, taskId, backfilledAt && asOf);
    return { status: "accepted", ...UNKNOWN, acceptedAt, ageSeconds };
  }

  const current = await followSuccessors(db, task);
  const { status, ...standing }: Standing = current
    ? await readStanding(db, current, now)
    : { status: "in_progress" };
  return {
    status: status === "accepted" && current?.id !== task.id ? "in_progress" : status,
    ...UNKNOWN,
    ...standing,
    acceptedAt: task.acceptedAt,
    startedAt: await readFirstStart(db, task),
    ageSeconds,
  };
}

/** When a task that the ledger has yet to see was accepted, if that is known. */
async function requireUnseenTask(db: Db, taskId: string, seenUntil: Date | null) {
  const intake = await db.intake.findUnique({ where: { taskId } });
  const fresh = { taskId, ...(seenUntil && { createdAt: { gte: seenUntil } }) };
  if (!intake && !(await db.statusLink.findFirst({ where: fresh }))) {
    throw Problem.about(404, "id", "is not a task in the ledger");
  }
  return intake?.at ?? null;
}

async function readStanding(db: Db, task: Task, now: Date): Promise<Standing> {
  const { state } = task;
  if (isFinished(state)) {
    return {
      status: state === "completed" ? "done" : "failed",
      note: state === "cancelled" || state === "expired" ? state : null,
      finishedAt: task.at,
    };
  }
  if (state === "blocked") {
    return readJoinStanding(db, task, now);
  }
  const progress = await readProgress(db, task);
  if (state === "needs_action") {
    return { status: state, progress };
  }
  const status = task.attempts > 0 || task.carriedRun > 0 ? "in_progress" : "accepted";
  return { status, progress, ...(await readOutlook(db, task, now)) };
}

/** A join is as far along as its children are, and held up by what holds them up. */
async function readJoinStanding(db: Db, join: Task, now: Date): Promise<Standing> {
  const children = await readChildren(db, join.id);
  if (!children) {
    return { status: "accepted", note: "blocked" };
  }
  const progress = { share: children.completedShare, label: null };
  if (children.needAPerson) {
    return { status: "needs_action", progress };
  }
  const { delay } = children.next ? await readOutlook(db, children.next, now) : NO_OUTLOOK;
  return { status: "in_progress", delay, progress };
}

async function readOutlook(db: Db, task: Task, now: Date): Promise<Outlook> {
  const place = await readPlaceInLine(db, task);
  const rateLimited = await isRateLimited(db, task);
  return place ? outlookOf(task, { ...place, rateLimited }, now) : NO_OUTLOOK;
}

async function readProgress(db: Db, task: Task): Promise<PublicStatus["progress"]> {
  const progress = await db.progress.findUnique({
    where: { taskId: task.id },
    select: { share: true, label: true },
  });
  return progress && (progress.share !== null || progress.label) ? progress : null;
}

/** A run that ended in parking is no attempt, so its start is known only from what it left behind. */
async function readFirstStart(db: Db, task: Task): Promise<Date | null> {
  const { at } = await queryOne<{ at: Date | null }>(
    db,
    sql`
      SELECT least(
        (SELECT min(started_at) FROM spillway.attempt WHERE task_id = ${task.id}::uuid),
        (SELECT min(run_started_at) FROM spillway.step WHERE task_id = ${task.id}::uuid),
        (SELECT min(run_started_at) FROM spillway.effect WHERE task_id = ${task.id}::uuid),
        (SELECT min(asked_at) FROM spillway.action WHERE task_id = ${task.id}::uuid AND kind = 'approval'),
        ${task.carriedRun > 0 ? task.startedAt : null}::timestamptz
      ) AS at`,
  );
  return at;
}
