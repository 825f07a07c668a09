import { CartesianGrid, Line, LineChart, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import { timeWithZone, UNKNOWN } from "@/components/ui/format";
import type { Wire } from "@/lib/core/wire.contract";
import type { Series } from "@/lib/metrics/metrics.contract";
import { EVENTS } from "@/lib/timeline/events.contract";
import { timeTicks, valueTicks } from "./axis-ticks";
import type { ChartSpec, LineSpec } from "./chart-specs";
import { chooseLabelled, colourOf } from "./marks";

type Row = { time: number } & Partial<Record<LineSpec["key"], number | null>>;

const AXIS = {
  tick: { fill: "var(--color-muted)", fontSize: 11 },
  tickLine: false,
  axisLine: false,
};
const MOST_MARKS_READ_OUT = 3;

interface Props {
  spec: ChartSpec;
  series: Wire<Series>;
  waitTargetSeconds: number | undefined;
}

export function TimeChart({ spec, series, waitTargetSeconds }: Props) {
  const rows = series.points.map((point): Row => {
    const values = spec.lines.map(
      ({ key }) => [key, point[key] === null ? null : Number(point[key])] as const,
    );
    return { time: Date.parse(point.at), ...Object.fromEntries(values) };
  });
  const values = rows.flatMap((row) => spec.lines.flatMap(({ key }) => row[key] ?? []));
  const ticks = valueTicks(Math.max(spec.lowestCeiling, ...values), spec.scale);
  const [from, to] = [Date.parse(series.from), Date.parse(series.asOf)];
  const time = timeTicks(from, to);
  const marks = series.marks.map((mark) => ({ ...mark, time: Math.min(to, Date.parse(mark.at)) }));
  const labelled = chooseLabelled(marks, (to - from) / 7);
  const marksIn = (row: Row) =>
    marks.filter(
      (mark) => mark.time >= row.time && mark.time < row.time + series.stepSeconds * 1000,
    );

  return (
    <figure className="relative min-w-0 card p-4 pb-2">
      <figcaption>
        <h3 className="font-medium">{spec.title}</h3>
        <ul className="mt-1 flex flex-wrap gap-x-3 text-xs text-muted">
          {spec.lines.map((line) => (
            <li key={line.key} className="flex items-center gap-1.5">
              <Swatch line={line} /> {line.label}
            </li>
          ))}
        </ul>
      </figcaption>
      {values.length === 0 && (
        <p className="absolute inset-x-0 top-1/2 text-center text-xs text-muted">
          Nothing known in this window
        </p>
      )}

      <LineChart
        responsive
        width="100%"
        height={170}
        data={rows}
        syncId="time"
        margin={{ top: 18, right: 14, bottom: 0, left: 0 }}
        title={spec.title}
      >
        <CartesianGrid vertical={false} stroke="var(--color-line)" />
        <XAxis
          {...AXIS}
          dataKey="time"
          type="number"
          domain={[from, to]}
          ticks={time.ticks}
          tickFormatter={time.format}
        />
        <YAxis
          {...AXIS}
          width={62}
          domain={[0, ticks.at(-1) ?? 1]}
          ticks={ticks}
          interval={0}
          tickFormatter={spec.format}
        />
        {spec.showsWaitTarget && waitTargetSeconds !== undefined && (
          <ReferenceLine
            y={waitTargetSeconds}
            stroke="var(--color-bad)"
            strokeDasharray="4 4"
            label={{ ...AXIS.tick, value: "target", position: "insideBottomLeft" }}
          />
        )}
        {marks.map((mark, index) => (
          <ReferenceLine
            key={index}
            x={mark.time}
            stroke={colourOf(mark)}
            strokeDasharray="2 3"
            label={
              labelled.includes(mark) && {
                ...AXIS.tick,
                fill: colourOf(mark),
                value: EVENTS[mark.action].mark,
                position: "top",
              }
            }
          />
        ))}
        <Tooltip
          isAnimationActive={false}
          filterNull={false}
          cursor={{ stroke: "var(--color-edge)" }}
          content={({ active, label }) => {
            const row = rows.find(({ time }) => time === label);
            return active && row && <Readout spec={spec} row={row} marks={marksIn(row)} />;
          }}
        />
        {spec.lines.map(({ key, colour, dashed }) => (
          <Line
            key={key}
            dataKey={key}
            stroke={colour}
            strokeWidth={dashed ? 1.25 : 1.75}
            strokeDasharray={dashed ? "4 3" : undefined}
            isAnimationActive={false}
            activeDot={{ r: 3, strokeWidth: 0 }}
            // A value with a gap on both sides has no line to show it.
            dot={({ cx, cy, index }) =>
              isAlone(rows, index, key) ? (
                <circle key={index} cx={cx} cy={cy} r={1.75} fill={colour} />
              ) : null
            }
          />
        ))}
      </LineChart>
    </figure>
  );
}

function isAlone(rows: Row[], index: number, key: LineSpec["key"]): boolean {
  const has = (at: number) => typeof rows[at]?.[key] === "number";
  return has(index) && !has(index - 1) && !has(index + 1);
}

function Swatch({ line }: { line: LineSpec }) {
  return (
    <span
      aria-hidden
      className="w-3.5 border-t-2"
      style={{ borderColor: line.colour, borderStyle: line.dashed ? "dashed" : "solid" }}
    />
  );
}

function Readout({
  spec,
  row,
  marks,
}: {
  spec: ChartSpec;
  row: Row;
  marks: Wire<Series>["marks"];
}) {
  return (
    <div className="max-w-56 card rounded-lg px-2.5 py-2 text-xs shadow-lg">
      <p className="mb-1 text-muted">{timeWithZone(row.time)}</p>
      {spec.lines.map((line) => {
        const value = row[line.key];
        return (
          <p key={line.key} className="flex items-center gap-1.5">
            <Swatch line={line} /> {line.label}
            <strong className="ms-auto ps-3 font-medium">
              {typeof value === "number" ? spec.format(value) : UNKNOWN}
            </strong>
          </p>
        );
      })}
      {marks.slice(0, MOST_MARKS_READ_OUT).map(({ action, target, summary }, index) => (
        <p key={index} className="mt-1 line-clamp-3 border-t border-line pt-1 wrap-anywhere">
          <strong className="font-medium">{EVENTS[action].mark}</strong> · <bdi>{target}</bdi>:{" "}
          {summary}
        </p>
      ))}
      {marks.length > MOST_MARKS_READ_OUT && (
        <p className="mt-1 text-muted">{marks.length - MOST_MARKS_READ_OUT} more on the timeline</p>
      )}
    </div>
  );
}
