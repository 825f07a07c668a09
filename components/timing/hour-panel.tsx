import { duration, share } from "@/components/ui/format";
import { countOf } from "@/lib/core/words";
import type { Hours, Timing } from "@/lib/timing/timing.contract";
import { FigureTable } from "./figure-table";
import { Hint, Panel } from "./panel";
import { rate } from "./timing-words";

const FIGURES: Record<string, (hours: Hours) => string> = {
  "Arrivals a minute": ({ arrivedPerMinute }) => rate(arrivedPerMinute),
  "Wait p95": ({ wait }) => duration(wait.p95),
  "Run p50": ({ run }) => duration(run.p50),
  "Run p95": ({ run }) => duration(run.p95),
  "Retry rate": ({ retryRate }) => share(retryRate),
};

export function HourPanel({ hours }: { hours: Timing["quietAndPeak"] }) {
  const which = hours
    ? `The quietest and the busiest ${countOf(hours.peak.hours, "hour")} of`
    : "Over";
  return (
    <Panel title="Quiet against peak hours" basis={`${which} the last 7 days`}>
      {hours ? (
        <FigureTable
          label="Quiet against peak hours"
          headings={["Figure", "Quiet", "Peak"]}
          rows={Object.entries(FIGURES).map(([name, figureOf]) => ({
            key: name,
            name,
            figures: [figureOf(hours.quiet), figureOf(hours.peak)],
          }))}
        />
      ) : (
        <Hint>This fills in once tasks have arrived in two whole hours.</Hint>
      )}
    </Panel>
  );
}
