import { hashToken } from "@/lib/auth/secret-token";
import { Problem } from "@/lib/core/problem";
import { secondsBetween } from "@/lib/core/time";
import type { Db } from "@/lib/db/client";
import type { Task } from "@/lib/db/generated/client";
import { databaseNow } from "@/lib/db/sql";
import { readLedger } from "@/lib/ledger/with-ledger";
import { readPlaceInLine } from "@/lib/tasks/place-in-line";
import { isFinished } from "@/lib/tasks/task-states.contract";
import { outlookOf } from "./outlook";
import type { PublicStatus } from "./status.contract";

const UNKNOWN = { note: null, estimate: null, acceptedAt: null, startedAt: null, finishedAt: null };

/** Needs no actor: the token is the permission. An expired one looks the same as a wrong one. */
export async function getStatus(db: Db, token: string): Promise<PublicStatus> {
  const now = await databaseNow(db);
  const link = await db.statusLink.findUnique({
    where: { tokenHash: hashToken(token), expiresAt: { gt: now } },
  });
  const { asOf, backfilledAt } = await readLedger(db);
  const task = link && (await db.task.findUnique({ where: { id: link.taskId } }));
  const ageSeconds = secondsBetween(asOf ?? now, now);
  const ledgerIsBehind = link && (!backfilledAt || !asOf || asOf <= link.createdAt);
  if (!task && ledgerIsBehind) {
    return { ...UNKNOWN, status: "accepted", ageSeconds };
  }
  if (!task) {
    throw new Problem(404, "This link has expired, or was never valid.");
  }

  const first = await db.attempt.findFirst({
    where: { taskId: task.id },
    orderBy: { number: "asc" },
  });
  const known = {
    ...UNKNOWN,
    status: statusOf(task),
    acceptedAt: task.acceptedAt,
    startedAt: first?.startedAt ?? null,
    ageSeconds,
  };
  if (isFinished(task.state)) {
    return { ...known, note: task.state === "cancelled" ? "cancelled" : null, finishedAt: task.at };
  }
  const place = await readPlaceInLine(db, task);
  return { ...known, ...(place && outlookOf(task, place, now)) };
}

function statusOf({ state, attempts }: Task): PublicStatus["status"] {
  if (isFinished(state)) {
    return state === "completed" ? "done" : "failed";
  }
  if (state === "needs_action") {
    return state;
  }
  return attempts > 0 ? "in_progress" : "accepted";
}
