import { z } from "zod";
import { id, name, reason, seconds } from "@/lib/core/fields.contract";
import { DAY } from "@/lib/core/time";

const kind = z.enum(["pause", "shed"], "must be pause or shed");
const mode = z.enum(["defer", "refuse"], "must be defer or refuse");

export const controlTarget = z
  .strictObject(
    { queue: name.optional(), class: name.optional() },
    {
      error: (issue) =>
        issue.code === "invalid_type" ? "must name a queue or a class" : undefined,
    },
  )
  .refine(
    (target) => (target.queue === undefined) !== (target.class === undefined),
    "must name either a queue or a class",
  );

export const newControl = z
  .strictObject({
    kind,
    target: controlTarget,
    mode: mode.optional(),
    reason,
    forSeconds: seconds(365 * DAY).optional(),
  })
  .refine((control) => control.kind === "shed" || control.mode === undefined, {
    path: ["mode"],
    error: "applies only to a shed",
  });

export const controlLift = z.strictObject({ id, reason: reason.optional() });

export const control = z.object({
  id: z.string(),
  kind,
  mode: mode.nullable(),
  target: z.object({ queue: z.string().optional(), class: z.string().optional() }),
  author: z.string(),
  reason: z.string(),
  createdAt: z.date(),
  expiresAt: z.date().nullable(),
});

/** pg-boss deletes a task that has waited too long, paused or not. This is when it first will. */
const firstDeletionAt = z.date().nullable();

export const activeControl = control.extend({ firstDeletionAt });

export const controlPreview = z.object({
  queues: z.array(z.string()),
  ready: z.int(),
  running: z.int(),
  deferred: z.int(),
  firstDeletionAt,
});

export type Control = z.infer<typeof control>;
export type ActiveControl = z.infer<typeof activeControl>;
export type ControlTarget = z.infer<typeof controlTarget>;
export type ControlPreview = z.infer<typeof controlPreview>;
export type NewControl = z.input<typeof newControl>;
