import type { LimitTargetKind } from "@/lib/limits/limits.contract";

const TARGET_KINDS = ["queue", "class", "pool", "resource"] as const;

/** Has exactly one of its fields. */
export type AnyTarget = Partial<Record<LimitTargetKind, string | null | undefined>>;

export function targetOf(target: AnyTarget): { kind: LimitTargetKind; name: string } {
  const kind = TARGET_KINDS.find((each) => target[each]) ?? "class";
  return { kind, name: target[kind] ?? "" };
}
