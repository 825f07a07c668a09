import clsx from "clsx";
import { useLive } from "@/components/data/use-live";
import { TONES } from "@/components/ui/tones";
import type { AlertSummary } from "@/lib/alerts/alert.contract";
import { formatCount } from "@/lib/core/words";

/** It keeps its room at zero, so that the links after it hold still. */
export function FiringCount() {
  const { firing, unattended } = useLive<AlertSummary>("/v1/alerts/summary").data ?? {};
  const tone = unattended ? "bad" : firing ? "warn" : "neutral";
  return (
    <span
      className={clsx("h-5 min-w-6 rounded-full px-1 text-center text-xs leading-5", TONES[tone])}
    >
      {firing !== undefined && formatCount(firing)}
    </span>
  );
}
