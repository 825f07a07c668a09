"use client";

import { useLive } from "@/components/data/use-live";
import { useCan, useNow } from "@/components/shell/session";
import { Badge } from "@/components/ui/badge";
import { Fact } from "@/components/ui/facts";
import { usd } from "@/components/ui/format";
import { Loaded } from "@/components/ui/loaded";
import { Notice } from "@/components/ui/notice";
import { PageHeader } from "@/components/ui/page-header";
import { Time } from "@/components/ui/time";
import type { Wire } from "@/lib/core/wire.contract";
import { countOf } from "@/lib/core/words";
import type { TaskDetail } from "@/lib/tasks/task.contract";
import { AttemptTimeline } from "./attempt-timeline";
import { ErrorText } from "./error-text";
import { PayloadSection } from "./payload-section";
import { STATE_LOOKS } from "./state-looks";
import { TaskActions } from "./task-actions";
import { QueueLink } from "./task-links";
import { timeInState } from "./task-table";

export function TaskPage({ id }: { id: string }) {
  const live = useLive<TaskDetail>(`/v1/tasks/${id}`);
  const canReadPayloads = useCan("readPayloads");
  return (
    <>
      <PageHeader title="Task" about={<span className="font-mono">{id}</span>}>
        {live.data && <TaskActions task={live.data} />}
      </PageHeader>
      <Loaded live={live}>
        {(task) => (
          <>
            <Summary task={task} />
            {task.waitingBecause && (
              <Notice tone="accent">
                <strong className="font-semibold">Why it is waiting.</strong> {task.waitingBecause}
              </Notice>
            )}
            {task.error && (
              <Notice tone="bad">
                <ErrorText error={task.error} />
              </Notice>
            )}
            <AttemptTimeline task={task} />
            {canReadPayloads && <PayloadSection id={task.id} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Summary({ task }: { task: Wire<TaskDetail> }) {
  const now = useNow();
  return (
    <dl className="grid grid-cols-2 gap-4 card p-4 md:grid-cols-3 xl:grid-cols-6">
      <Fact label="State">
        <Badge {...STATE_LOOKS[task.state]} />{" "}
        <span className="text-xs font-normal text-muted">{timeInState(task, now)}</span>
      </Fact>
      <Fact label={`Queue, in ${task.class}`}>
        <QueueLink name={task.queue} />
      </Fact>
      <Fact label="Accepted">
        <Time at={task.acceptedAt} />
      </Fact>
      <Fact label="First start">
        {task.late === null
          ? task.attemptCount > 0
            ? "Not seen"
            : "None"
          : task.late
            ? "Late"
            : "Within the target"}
      </Fact>
      <Fact label="Attempts">
        {task.attemptCount}
        {task.replays > 0 && `, with ${countOf(task.replays, "replay")}`}
      </Fact>
      <Fact label="Cost">{usd(task.costUsd)}</Fact>
      {task.engineId !== task.id && <Fact label="Id in pg-boss">{task.engineId}</Fact>}
    </dl>
  );
}
