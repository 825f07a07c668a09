import type { Setting } from "./report.contract";

/** `policy` is the limit without overrides, and `fallback` what holds where the policy is silent. */
export function settingOf(value: number, policy: number | undefined, fallback?: number): Setting {
  const lasting = policy ?? fallback ?? null;
  if (value !== lasting) {
    return { value, source: "override", policy: lasting };
  }
  return { value, source: policy === undefined ? "default" : "policy", policy: lasting };
}
