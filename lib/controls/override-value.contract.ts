import type { z } from "zod";
import {
  classLimits,
  type LimitTargetKind,
  OVERRIDABLE,
  poolLimits,
  queueLimits,
  resourceLimits,
} from "@/lib/limits/limits.contract";

const SCHEMAS: Record<LimitTargetKind, Record<string, z.ZodType>> = {
  class: classLimits.shape,
  queue: queueLimits.shape,
  pool: poolLimits.shape,
  resource: resourceLimits.shape,
};

/** Undefined unless a target of this kind has such a limit, and it can be overridden. */
export function valueSchemaOf(kind: LimitTargetKind, limit = ""): z.ZodType | undefined {
  return OVERRIDABLE[kind].some((each) => each === limit) ? SCHEMAS[kind][limit] : undefined;
}
