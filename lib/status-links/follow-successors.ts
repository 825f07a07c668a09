import type { Db } from "@/lib/db/client";
import type { Relation, Task, TaskState } from "@/lib/db/generated/client";

const MOST_SUCCESSORS = 25;

/** A follow-up is other work, so it succeeds nothing. */
const SUCCEEDED_BY: Partial<Record<TaskState, Relation>> = {
  discarded: "fallback",
  completed: "join",
};

/**
 * The task that now carries this one's work: itself, its fallback or its join, and so on.
 * Null if the ledger has yet to see that task, or if it is too far along the chain.
 */
export async function followSuccessors(db: Db, first: Task): Promise<Task | null> {
  let task: Task | null = first;
  for (let followed = 0; task && followed <= MOST_SUCCESSORS; followed += 1) {
    const successorId = await findSuccessor(db, task);
    if (!successorId) {
      return task;
    }
    task = await db.task.findUnique({ where: { id: successorId } });
  }
  return null;
}

async function findSuccessor(db: Db, { id, state }: Task): Promise<string | undefined> {
  const relation = SUCCEEDED_BY[state];
  const successor =
    relation &&
    (await db.intake.findFirst({ where: { parentId: id, relation }, orderBy: { at: "desc" } }));
  return successor?.taskId;
}
