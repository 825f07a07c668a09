import { z } from "zod";
import { id, moment, paging } from "@/lib/core/fields.contract";
import { scopeFields } from "@/lib/policy/scope.contract";
import { TASK_STATES } from "./task-states.contract";

const state = z.enum(TASK_STATES, `must be one of ${TASK_STATES.join(", ")}`);

export const taskFilter = z.strictObject({
  ...scopeFields,
  state: state.optional(),
  id: id.optional(),
  /** These bound `at` when a state is given, and `acceptedAt` otherwise. */
  from: moment.optional(),
  to: moment.optional(),
  ...paging,
});

export const taskSummary = z.object({
  id: z.string(),
  queue: z.string(),
  state,
  /** When it entered its state or, while scheduled or retrying, when it will be ready. */
  at: z.date(),
  acceptedAt: z.date(),
  attemptCount: z.int(),
  costUsd: z.string().nullable(),
});

/** `message` is null for a role that may not read raw error text. */
export const taskError = z.object({ kind: z.string(), message: z.string().nullable() });

const attempt = z.object({
  number: z.int(),
  /** 0 for the original run, then 1 for the first replay, and so on. */
  replay: z.int(),
  outcome: z.enum(["running", "completed", "failed", "cancelled", "unknown"]),
  readyAt: z.date().nullable(),
  startedAt: z.date(),
  endedAt: z.date().nullable(),
  waitSeconds: z.number().nullable(),
  runSeconds: z.number().nullable(),
  error: taskError.nullable(),
  costUsd: z.string().nullable(),
  usage: z.array(
    z.object({
      model: z.string(),
      inputTokens: z.int(),
      cachedTokens: z.int(),
      outputTokens: z.int(),
    }),
  ),
});

export const taskDetail = taskSummary.extend({
  class: z.string(),
  /** The id that pg-boss knows it by now, which a redrive changes. */
  engineId: z.string(),
  replays: z.int(),
  late: z.boolean().nullable(),
  /** Why it has not started, in plain words; null unless it is waiting. */
  waitingBecause: z.string().nullable(),
  /** What made it a dead letter. */
  error: taskError.nullable(),
  statusLinks: z.int(),
  attempts: z.array(attempt),
});

export const payloadRequest = z.strictObject({
  id,
  full: z.stringbool("must be true or false").default(false),
});

const jsonText = z.object({ text: z.string(), truncated: z.boolean() }).nullable();

export const taskPayload = z.object({
  source: z.enum(["engine", "dead_letter"]),
  payload: jsonText,
  output: jsonText,
});

export type TaskFilter = z.output<typeof taskFilter>;
export type TaskSummary = z.infer<typeof taskSummary>;
export type TaskDetail = z.infer<typeof taskDetail>;
export type TaskAttempt = z.infer<typeof attempt>;
export type TaskError = z.infer<typeof taskError>;
export type TaskPayload = z.infer<typeof taskPayload>;
