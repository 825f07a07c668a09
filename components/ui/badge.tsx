import clsx from "clsx";
import type { LucideIcon } from "lucide-react";
import { type Tone, TONES } from "./tones";

export interface BadgeLook {
  label: string;
  tone: Tone;
  icon?: LucideIcon;
}

export function Badge({ label, tone, icon: Icon }: BadgeLook) {
  return (
    <span
      className={clsx(
        "inline-flex h-5.5 shrink-0 items-center gap-1 rounded-md px-1.5 align-middle text-xs font-medium whitespace-nowrap",
        TONES[tone],
      )}
    >
      {Icon && <Icon aria-hidden className="size-3.5" />}
      {label}
    </span>
  );
}
