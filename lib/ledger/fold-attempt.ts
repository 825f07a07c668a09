import { later, secondsBetween } from "@/lib/core/time";
import { priceUsage } from "@/lib/cost/price-usage";
import type { Attempt, AttemptOutcome, Task } from "@/lib/db/generated/client";
import { record } from "@/lib/metrics/histogram";
import { classifyError } from "@/lib/tasks/classify-error";
import type { Changes } from "./changes";
import type { LedgerEvent } from "./ledger-event";

/** A task whose latest attempt is still open. These functions change it in place. */
export type StartedTask = Task & { startedAt: Date };

export function startAttempt(task: StartedTask, waitTargetSeconds: number, changes: Changes) {
  if (task.attempts === 1) {
    task.late = secondsBetween(task.dueAt, task.startedAt) > waitTargetSeconds;
  }
  tallyStart(task, 1, changes);
  changes.setAttempt(task.id, task.attempts, attemptRow(task, "running"));
}

/** pg-boss hands back what a worker fetched and had no room for. That was never an attempt. */
export function takeBackAttempt(task: StartedTask, changes: Changes) {
  tallyStart(task, -1, changes);
  changes.setAttempt(task.id, task.attempts, null);
  task.late = task.attempts === 1 ? null : task.late;
  task.attempts -= 1;
  task.tries -= 1;
}

/** With no `event`, the attempt is known to be over and nothing more. */
export function endAttempt(task: StartedTask, event: LedgerEvent | null, changes: Changes) {
  const outcome = outcomeOf(event);
  const endedAt = event && hasEndTime(event) ? later(event.at, task.startedAt) : null;
  const countedAt = endedAt ?? task.startedAt;

  const tally = changes.tally(task.queue, countedAt);
  tally.attempts += 1;
  tally.retries += task.tries > 1 ? 1 : 0;
  tally.failures += outcome === "failed" ? 1 : 0;
  if (endedAt) {
    record(tally.run, secondsBetween(task.startedAt, endedAt));
  }

  const result = event?.result;
  const usage = result?.model ? priceUsage(result.model, result.usage, countedAt) : null;
  if (usage) {
    const { id: taskId, attempts: attempt, queue } = task;
    changes.usage.push({ ...usage, taskId, attempt, queue, at: countedAt });
  }
  if (usage?.costUsd) {
    tally.priced += 1;
    tally.costUsd = tally.costUsd.plus(usage.costUsd);
    tally.wastedUsd = tally.wastedUsd.plus(outcome === "completed" ? 0 : usage.costUsd);
  }

  changes.setAttempt(task.id, task.attempts, {
    ...attemptRow(task, outcome),
    endedAt,
    ...(outcome === "failed" && errorOf(event)),
  });
}

export function errorOf(event: LedgerEvent | null) {
  return {
    errorKind: classifyError(event?.result ?? {}),
    errorMessage: event?.result?.message ?? null,
  };
}

function tallyStart(task: StartedTask, count: 1 | -1, changes: Changes) {
  const tally = changes.tally(task.queue, task.startedAt);
  if (task.readyAt) {
    record(tally.wait, secondsBetween(task.readyAt, task.startedAt), count);
  }
  if (task.attempts === 1) {
    tally.firstStarts += count;
    tally.lateStarts += task.late ? count : 0;
  }
}

function outcomeOf(event: LedgerEvent | null): AttemptOutcome {
  switch (event?.state) {
    case "completed":
    case "cancelled":
      return event.state;
    case "retrying":
    case "dead":
      return "failed";
    default:
      return "unknown";
  }
}

/** After the fact, the engine knows when a task finished but not when an earlier attempt failed. */
function hasEndTime(event: LedgerEvent): boolean {
  return !event.found || ["completed", "dead", "cancelled"].includes(event.state);
}

function attemptRow(task: StartedTask, outcome: AttemptOutcome): Attempt {
  return {
    taskId: task.id,
    number: task.attempts,
    replay: task.replays,
    outcome,
    readyAt: task.readyAt,
    startedAt: task.startedAt,
    endedAt: null,
    errorKind: null,
    errorMessage: null,
  };
}
