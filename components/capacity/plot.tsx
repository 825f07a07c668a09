import type { ReactNode } from "react";
import { CartesianGrid, Line, LineChart, Tooltip, XAxis, YAxis } from "recharts";
import { valueTicks } from "@/components/charts/axis-ticks";
import { UNKNOWN } from "@/components/ui/format";
import { formatCount, formatDuration } from "@/lib/core/words";

export const TICK = { fill: "var(--color-muted)", fontSize: 11 };
const AXIS = { tick: TICK, tickLine: false, axisLine: false };

/** The least top of each kind of axis, so that its ticks are whole. */
const SCALES = {
  plain: { format: formatCount, lowestCeiling: 4 },
  duration: { format: formatDuration, lowestCeiling: 1 },
};

interface LineSpec<Key> {
  key: Key;
  label: string;
  colour: string;
  dashed?: boolean;
}

export interface Across {
  domain: [number, number];
  ticks: number[];
  format: (at: number) => string;
  /** The heading of the readout at a point. */
  describe: (at: number) => string;
}

interface Props<Key extends string> {
  title: string;
  rows: ({ at: number } & Record<NoInfer<Key>, number | null>)[];
  lines: LineSpec<Key>[];
  across: Across;
  scale: keyof typeof SCALES;
  /** The top of the axis, if not the highest value. */
  ceiling?: number;
  hasDots?: boolean;
  /** Reference lines and areas. */
  children?: ReactNode;
}

export function Plot<Key extends string>(props: Props<Key>) {
  const { title, rows, lines, across, scale, ceiling, hasDots = false, children } = props;
  const { format, lowestCeiling } = SCALES[scale];
  const values = rows.flatMap((row) => lines.map(({ key }) => row[key] ?? 0));
  const ticks = valueTicks(Math.max(lowestCeiling, ceiling ?? Math.max(...values)), scale).filter(
    (tick) => scale === "duration" || Number.isInteger(tick),
  );

  return (
    <figure className="min-w-0 card p-4 pb-2">
      <figcaption>
        <h3 className="font-medium">{title}</h3>
        <ul className="mt-1 flex flex-wrap gap-x-3 text-xs text-muted">
          {lines.map((line) => (
            <li key={line.key} className="flex items-center gap-1.5">
              <Swatch line={line} /> {line.label}
            </li>
          ))}
        </ul>
      </figcaption>
      <LineChart
        responsive
        width="100%"
        height={190}
        data={rows}
        margin={{ top: 20, right: 16, bottom: 0, left: 0 }}
        title={title}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          {...AXIS}
          dataKey="at"
          type="number"
          domain={across.domain}
          ticks={across.ticks}
          tickFormatter={across.format}
        />
        <YAxis
          {...AXIS}
          width={62}
          domain={[0, Math.max(ticks.at(-1) ?? 1, ceiling ?? Math.max(...values))]}
          allowDataOverflow={ceiling !== undefined}
          ticks={ticks}
          interval={0}
          tickFormatter={format}
        />
        {children}
        <Tooltip
          isAnimationActive={false}
          filterNull={false}
          cursor={{ stroke: "var(--color-edge)" }}
          content={({ active, label }) => {
            const row = rows.find(({ at }) => at === label);
            return (
              active &&
              row && (
                <div className="card rounded-lg px-2.5 py-2 text-xs shadow-lg">
                  <p className="mb-1 text-muted">{across.describe(row.at)}</p>
                  {lines.map((line) => {
                    const value: number | null = row[line.key];
                    return (
                      <p key={line.key} className="flex items-center gap-1.5">
                        <Swatch line={line} /> {line.label}
                        <strong className="ms-auto ps-3 font-medium">
                          {value === null ? UNKNOWN : format(value)}
                        </strong>
                      </p>
                    );
                  })}
                </div>
              )
            );
          }}
        />
        {lines.map(({ key, colour, dashed }) => (
          <Line
            key={key}
            dataKey={key as string}
            stroke={colour}
            strokeWidth={dashed ? 1.25 : 1.75}
            strokeDasharray={dashed ? "4 3" : undefined}
            isAnimationActive={false}
            activeDot={{ r: 3, strokeWidth: 0 }}
            dot={hasDots && { r: 2, fill: colour, strokeWidth: 0 }}
          />
        ))}
      </LineChart>
    </figure>
  );
}

function Swatch({ line }: { line: LineSpec<string> }) {
  return (
    <span
      aria-hidden
      className="w-3.5 border-t-2"
      style={{ borderColor: line.colour, borderStyle: line.dashed ? "dashed" : "solid" }}
    />
  );
}
