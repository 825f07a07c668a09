import { useNow } from "@/components/shell/session";
import { Badge, type BadgeLook } from "@/components/ui/badge";
import { Fact } from "@/components/ui/facts";
import { duration, secondsFrom, usd } from "@/components/ui/format";
import { Section } from "@/components/ui/page-header";
import { Time } from "@/components/ui/time";
import type { Wire } from "@/lib/core/wire.contract";
import { countOf, formatCount } from "@/lib/core/words";
import type { TaskAttempt, TaskDetail } from "@/lib/tasks/task.contract";
import { ErrorText } from "./error-text";

const OUTCOMES: Record<TaskAttempt["outcome"], BadgeLook> = {
  running: { label: "Running", tone: "accent" },
  completed: { label: "Completed", tone: "good" },
  failed: { label: "Failed", tone: "bad" },
  cancelled: { label: "Cancelled", tone: "neutral" },
  unknown: { label: "Outcome not seen", tone: "neutral" },
};

export function AttemptTimeline({ task }: { task: Wire<TaskDetail> }) {
  const now = useNow();
  const attempts = task.attempts.map((attempt) =>
    attempt.outcome === "running"
      ? { ...attempt, runSeconds: Math.max(0, secondsFrom(attempt.startedAt, now)) }
      : attempt,
  );
  const longest = Math.max(
    0.001,
    ...attempts.map((attempt) => (attempt.waitSeconds ?? 0) + (attempt.runSeconds ?? 0)),
  );
  const unseen = task.attemptCount - attempts.length;

  return (
    <Section title="Attempts" aside={attempts.length > 0 && <Legend />}>
      <ol className="divide-y divide-line card">
        {unseen > 0 && (
          <li className="p-4 text-muted">{countOf(unseen, "earlier attempt")} not on record.</li>
        )}
        {task.attemptCount === 0 && (
          <li className="p-4 text-muted">No worker has started this task.</li>
        )}
        {attempts.map((attempt) => (
          <AttemptItem key={attempt.number} attempt={attempt} longest={longest} />
        ))}
      </ol>
    </Section>
  );
}

function Legend() {
  return (
    <p className="flex items-center gap-1.5 text-xs text-muted">
      <span aria-hidden className="size-2 rounded-full bg-wait" /> Wait
      <span aria-hidden className="ms-2 size-2 rounded-full bg-run" /> Run
    </p>
  );
}

function AttemptItem({ attempt, longest }: { attempt: Wire<TaskAttempt>; longest: number }) {
  const bar = (seconds: number | null, colour: string) =>
    seconds !== null && (
      <span
        className={`min-w-0.5 rounded-sm ${colour}`}
        style={{ width: `${(100 * seconds) / longest}%` }}
      />
    );
  return (
    <li className="grid gap-x-6 gap-y-3 p-4 md:grid-cols-[14rem_1fr_17rem]">
      <div>
        <p className="flex flex-wrap items-center gap-2 font-medium">
          Attempt {attempt.number} <Badge {...OUTCOMES[attempt.outcome]} />
        </p>
        <p className="mt-0.5 text-xs text-muted">
          <Time at={attempt.startedAt} />
          {attempt.replay > 0 && ` · replay ${attempt.replay}`}
        </p>
      </div>
      <div className="flex min-w-0 flex-col gap-2">
        <div aria-hidden className="flex h-2.5 gap-0.5 md:mt-1.5">
          {bar(attempt.waitSeconds, "bg-wait")}
          {bar(attempt.runSeconds, "bg-run")}
        </div>
        {attempt.error && <ErrorText error={attempt.error} />}
        {attempt.usage.map(({ model, inputTokens, cachedTokens, outputTokens }, index) => (
          <p key={index} className="text-xs wrap-anywhere text-muted">
            <bdi>{model}</bdi> · {formatCount(inputTokens)} tokens in
            {cachedTokens > 0 && ` (${formatCount(cachedTokens)} cached)`},{" "}
            {formatCount(outputTokens)} out
          </p>
        ))}
      </div>
      <dl className="grid grid-cols-3 gap-3 md:text-end">
        <Fact label="Wait">{duration(attempt.waitSeconds)}</Fact>
        <Fact label="Run">{duration(attempt.runSeconds)}</Fact>
        <Fact label="Cost">{usd(attempt.costUsd)}</Fact>
      </dl>
    </li>
  );
}
