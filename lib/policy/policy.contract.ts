import { z } from "zod";
import { name, seconds } from "@/lib/core/fields.contract";
import { DAY } from "@/lib/core/time";

const waitTarget = seconds(30 * DAY);

export const queueChange = z
  .strictObject({
    name,
    class: name.optional(),
    /** Null makes the queue follow its class. */
    waitTargetSeconds: waitTarget.nullable().optional(),
  })
  .refine(
    (change) => change.class !== undefined || change.waitTargetSeconds !== undefined,
    "must set class or waitTargetSeconds",
  );

export const classChange = z.strictObject({ name, waitTargetSeconds: waitTarget });

export const classPolicy = z.object({
  name: z.string(),
  rank: z.int(),
  waitTargetSeconds: z.int(),
});

export const queuePolicy = z.object({
  name: z.string(),
  class: z.string(),
  /** The target in force: the queue's own, or else its class's. */
  waitTargetSeconds: z.int(),
  hasOwnWaitTarget: z.boolean(),
});

export const policy = z.object({ classes: z.array(classPolicy), queues: z.array(queuePolicy) });

export type QueuePolicy = z.infer<typeof queuePolicy>;
export type Policy = z.infer<typeof policy>;
