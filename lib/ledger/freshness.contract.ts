import { z } from "zod";

export const freshness = z.object({
  /** The database's clock. */
  now: z.date(),
  /** Everything before this moment is in the numbers. */
  asOf: z.date().nullable(),
  /** Why capture or the gates are not working. */
  problem: z.string().nullable(),
  /** Set until the tasks that were there before Spillway have all been read. */
  backfill: z
    .object({ checked: z.int(), estimate: z.number(), isRechecking: z.boolean() })
    .nullable(),
});

export type Freshness = z.infer<typeof freshness>;
