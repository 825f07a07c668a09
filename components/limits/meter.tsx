import clsx from "clsx";

const FILLS = { calm: "bg-accent", warn: "bg-warn", bad: "bg-bad" };

export interface MeterProps {
  used: number;
  most: number;
  tone?: keyof typeof FILLS;
  /** Where to draw a line, from 0 to 1. */
  mark?: number | undefined;
}

/** It only repeats the figures beside it, so a screen reader skips it. */
export function Meter({ used, most, tone = "calm", mark }: MeterProps) {
  const part = used >= most ? 1 : used / most;
  return (
    <div aria-hidden className="relative h-1.5 rounded-full bg-line">
      <div
        className={clsx("h-full rounded-full motion-safe:transition-[width]", FILLS[tone])}
        style={{ width: `${part * 100}%` }}
      />
      {mark !== undefined && (
        <div
          className="absolute -top-1 h-3.5 w-0.5 -translate-x-1/2 rounded-full bg-ink"
          style={{ left: `${mark * 100}%` }}
        />
      )}
    </div>
  );
}
