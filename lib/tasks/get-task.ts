import { query } from "@/lib/auth/operation";
import type { Actor } from "@/lib/auth/roles.contract";
import { byId } from "@/lib/core/fields.contract";
import { sameMoment, secondsBetween } from "@/lib/core/time";
import { Usd } from "@/lib/cost/usd";
import type { Attempt, Usage } from "@/lib/db/generated/client";
import { databaseNow } from "@/lib/db/sql";
import { explainWait } from "./explain-wait";
import { requireTask } from "./require-task";
import { type TaskAttempt, taskDetail } from "./task.contract";
import { visibleError } from "./visible-error";

const MOST_ATTEMPTS = 500;

export const getTask = query({
  permission: "read",
  input: byId,
  output: taskDetail,
  async run({ db, actor }, { id }) {
    const task = await requireTask(db, id);
    const { className } = await db.queue.findUniqueOrThrow({ where: { name: task.queue } });
    const where = { taskId: id };
    const latest = await db.attempt.findMany({
      where,
      orderBy: { number: "desc" },
      take: MOST_ATTEMPTS,
    });
    const usage = await db.usage.findMany({ where, orderBy: { id: "asc" } });
    const deadLetter =
      task.state === "dead"
        ? await db.deadLetter.findUnique({ where, omit: { snapshot: true } })
        : null;

    return {
      id,
      queue: task.queue,
      class: className,
      state: task.state,
      at: task.at,
      acceptedAt: task.acceptedAt,
      engineId: task.engineId,
      attemptCount: task.attempts,
      replays: task.replays,
      late: task.late,
      costUsd: costOf(usage),
      waitingBecause: await explainWait(db, task, className),
      error: deadLetter && visibleError(actor, deadLetter.errorKind, deadLetter.errorMessage),
      statusLinks: await db.statusLink.count({
        where: { ...where, expiresAt: { gt: await databaseNow(db) } },
      }),
      attempts: latest.reverse().map((attempt) =>
        describeAttempt(
          attempt,
          usage.filter((record) => sameMoment(record.startedAt, attempt.startedAt)),
          actor,
        ),
      ),
    };
  },
});

function describeAttempt(attempt: Attempt, usage: Usage[], actor: Actor): TaskAttempt {
  const { number, replay, outcome, readyAt, startedAt, endedAt, errorKind, errorMessage } = attempt;
  return {
    number,
    replay,
    outcome,
    readyAt,
    startedAt,
    endedAt,
    waitSeconds: readyAt && secondsBetween(readyAt, startedAt),
    runSeconds: endedAt && secondsBetween(startedAt, endedAt),
    error: errorKind === null ? null : visibleError(actor, errorKind, errorMessage),
    costUsd: costOf(usage),
    usage: usage.map(({ model, inputTokens, cachedTokens, outputTokens }) => ({
      model,
      inputTokens,
      cachedTokens,
      outputTokens,
    })),
  };
}

function costOf(usage: Usage[]): string | null {
  const known = usage.flatMap(({ costUsd }) => costUsd?.toFixed() ?? []);
  return known.length === 0
    ? null
    : known.reduce((sum, cost) => sum.plus(cost), new Usd(0)).toFixed();
}
