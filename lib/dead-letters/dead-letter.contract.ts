import { z } from "zod";
import { id, paging, reason } from "@/lib/core/fields.contract";
import { scopeFields } from "@/lib/policy/scope.contract";
import { taskError } from "@/lib/tasks/task.contract";

/** A replay is one short transaction, which bounds its size. */
const MOST_IN_A_REPLAY = 500;

export const deadLetterFilter = z.strictObject({ ...scopeFields, ...paging });

export const deadLetter = z.object({
  taskId: z.string(),
  queue: z.string(),
  diedAt: z.date(),
  attemptCount: z.int(),
  costUsd: z.string().nullable(),
  error: taskError,
});

export const newReplay = z.strictObject({
  taskIds: z
    .array(id, "must be a list of task ids")
    .min(1, "must not be empty")
    .max(MOST_IN_A_REPLAY, `must have at most ${MOST_IN_A_REPLAY} ids`),
  reason,
  canary: z.literal(0, "must be 0: a replay starts all of its tasks at once").optional(),
});

export const skipReason = z.enum([
  "not_dead",
  "already_handled",
  "past_deadline",
  "conflict",
  "queue_deleted",
]);

export const replay = z.object({
  id: z.string(),
  /** Done once none of its tasks is still waiting or running. */
  state: z.enum(["running", "done"]),
  author: z.string(),
  reason: z.string(),
  createdAt: z.date(),
  replayed: z.int(),
  unfinished: z.int(),
  skipped: z.array(z.object({ taskId: z.string(), because: skipReason })),
});

export type DeadLetter = z.infer<typeof deadLetter>;
export type Replay = z.infer<typeof replay>;
export type SkipReason = z.infer<typeof skipReason>;
