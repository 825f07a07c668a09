import { query } from "@/lib/auth/operation";
import { listOf } from "@/lib/core/fields.contract";
import { readTaskPage } from "@/lib/tasks/task-page";
import { visibleError } from "@/lib/tasks/visible-error";
import { deadLetter, deadLetterFilter } from "./dead-letter.contract";

export const listDeadLetters = query({
  permission: "read",
  input: deadLetterFilter,
  output: listOf(deadLetter),
  async run({ db, actor }, filter) {
    const { items: tasks, next } = await readTaskPage(db, { ...filter, state: "dead" });
    const letters = await db.deadLetter.findMany({
      where: { taskId: { in: tasks.map(({ id }) => id) } },
      omit: { snapshot: true },
    });
    const letterOf = new Map(letters.map((letter) => [letter.taskId, letter]));

    const items = tasks.map(({ id, queue, at, attemptCount, costUsd }) => {
      const { errorKind = "other", errorMessage = null } = letterOf.get(id) ?? {};
      const error = visibleError(actor, errorKind, errorMessage);
      return { taskId: id, queue, diedAt: at, attemptCount, costUsd, error };
    });
    return { items, next };
  },
});
