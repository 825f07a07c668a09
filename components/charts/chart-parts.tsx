import type { ReactNode } from "react";
import { CartesianGrid, XAxis, YAxis } from "recharts";
import { UNKNOWN } from "@/components/ui/format";

export const TICK = { fill: "var(--color-muted)", fontSize: 11 };
const AXIS = { tick: TICK, tickLine: false, axisLine: false };

export interface LineLook<Key> {
  key: Key;
  label: string;
  colour: string;
  dashed?: boolean;
}

export interface Axis {
  ticks: number[];
  format: (value: number) => string;
}

interface CardProps {
  caption: ReactNode;
  isEmpty?: boolean;
  children: ReactNode;
}

export function ChartCard({ caption, isEmpty = false, children }: CardProps) {
  return (
    <figure className="relative min-w-0 card p-4 pb-2">
      <figcaption>{caption}</figcaption>
      {isEmpty && (
        <p className="absolute inset-x-0 top-1/2 text-center text-xs text-muted">
          Nothing known in this window
        </p>
      )}
      {children}
    </figure>
  );
}

interface AxesProps {
  across: Axis & { key: string; domain: [number, number] };
  /** It ends at its last tick, or at `top` if that is higher. `isCut` hides what lies above. */
  up: Axis & { top?: number; isCut?: boolean };
}

export function Axes({ across, up }: AxesProps) {
  return (
    <>
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis
        {...AXIS}
        dataKey={across.key}
        type="number"
        domain={across.domain}
        ticks={across.ticks}
        tickFormatter={across.format}
      />
      <YAxis
        {...AXIS}
        width={62}
        domain={[0, Math.max(up.ticks.at(-1) ?? 1, up.top ?? 0)]}
        allowDataOverflow={up.isCut ?? false}
        ticks={up.ticks}
        interval={0}
        tickFormatter={(value: number) => up.format(value)}
      />
    </>
  );
}

export function lineProps({ key, colour, dashed }: LineLook<string>) {
  return {
    dataKey: key,
    stroke: colour,
    strokeWidth: dashed ? 1.25 : 1.75,
    strokeDasharray: dashed ? "4 3" : undefined,
    isAnimationActive: false,
    activeDot: { r: 3, strokeWidth: 0 },
  };
}

export function Legend({ title, lines }: { title: string; lines: LineLook<string>[] }) {
  return (
    <>
      <h3 className="font-medium">{title}</h3>
      <ul className="mt-1 flex flex-wrap gap-x-3 text-xs text-muted">
        {lines.map((line) => (
          <li key={line.key} className="flex items-center gap-1.5">
            <Swatch line={line} /> {line.label}
          </li>
        ))}
      </ul>
    </>
  );
}

interface ReadingsProps<Key extends string> {
  lines: LineLook<Key>[];
  row: Partial<Record<NoInfer<Key>, number | null>>;
  format: Axis["format"];
}

/** Each line's value at one point. */
export function Readings<Key extends string>({ lines, row, format }: ReadingsProps<Key>) {
  return lines.map((line) => {
    const value = row[line.key];
    return (
      <p key={line.key} className="flex items-center gap-1.5">
        <Swatch line={line} /> {line.label}
        <strong className="ms-auto ps-3 font-medium">
          {typeof value === "number" ? format(value) : UNKNOWN}
        </strong>
      </p>
    );
  });
}

function Swatch({ line }: { line: LineLook<string> }) {
  return (
    <span
      aria-hidden
      className="w-3.5 border-t-2"
      style={{ borderColor: line.colour, borderStyle: line.dashed ? "dashed" : "solid" }}
    />
  );
}
