import { binds } from "@/lib/controls/binds.contract";
import { readControls } from "@/lib/controls/read-controls";
import { secondsBetween } from "@/lib/core/time";
import { countOf, formatCount, formatDuration } from "@/lib/core/words";
import type { Db } from "@/lib/db/client";
import type { Task } from "@/lib/db/generated/client";
import { databaseNow } from "@/lib/db/sql";
import { judge } from "@/lib/metrics/judge";
import { type PlaceInLine, readPlaceInLine } from "./place-in-line";

/** Why a task has not started; null if it is running or finished. */
export async function explainWait(db: Db, task: Task, className: string): Promise<string | null> {
  const timeLeft = async () =>
    formatDuration(Math.ceil(secondsBetween(await databaseNow(db), task.at)));
  switch (task.state) {
    case "scheduled":
      return `Its producer scheduled it to start in ${await timeLeft()}.`;
    case "retrying":
      return `Its last attempt failed. It is backing off for another ${await timeLeft()}.`;
    case "blocked":
      return "It depends on other tasks of its flow, which have not all completed.";
    case "deferred":
      return explainDeferral(db, { name: task.queue, class: className });
    case "ready": {
      const place = await readPlaceInLine(db, task);
      return place ? explainReady(place) : null;
    }
    default:
      return null;
  }
}

async function explainDeferral(db: Db, queue: { name: string; class: string }): Promise<string> {
  const shed = (await readControls(db)).find(
    (control) => control.kind === "shed" && binds(control, queue),
  );
  const whose = shed ? `The shed set by ${shed.author}` : "A shed";
  return `${whose} deferred it. It becomes ready when that is lifted or expires.`;
}

function explainReady({ situation, ahead, aheadIsCapped }: PlaceInLine): string {
  if (situation.pausedBy !== null) {
    return `It is ready, but its queue is paused by ${situation.pausedBy}.`;
  }
  const line =
    ahead === 0
      ? "It is ready, and has waited longest in its queue."
      : `It is ready, behind ${aheadIsCapped ? "at least " : ""}${countOf(ahead, "task")}.`;
  const { verdict, reason } = judge(situation);
  if (verdict === "stalled") {
    return `${line} The queue is stalled. ${reason}`;
  }
  return situation.running === 0
    ? `${line} No worker is running anything from this queue just now.`
    : `${line} Workers are busy with ${formatCount(situation.running)}.`;
}
