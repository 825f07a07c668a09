import clsx from "clsx";
import { RotateCcw } from "lucide-react";
import { type ComponentProps, useState } from "react";
import { useSteadyRows } from "@/components/data/use-steady-rows";
import { useCan, useNow } from "@/components/shell/session";
import { ErrorText } from "@/components/tasks/error-text";
import { QueueLink, TaskLink } from "@/components/tasks/task-links";
import { timeInState } from "@/components/tasks/task-table";
import { Button } from "@/components/ui/button";
import { useOpenDialog } from "@/components/ui/dialog-host";
import { usd } from "@/components/ui/format";
import { Pager } from "@/components/ui/pager";
import { Time } from "@/components/ui/time";
import type { Wire } from "@/lib/core/wire.contract";
import { countOf } from "@/lib/core/words";
import type { DeadLetter } from "@/lib/dead-letters/dead-letter.contract";
import { ReplayDialog } from "./replay-dialog";

interface Props {
  letters: Wire<DeadLetter>[];
  pager: ComponentProps<typeof Pager>;
}

export function DeadLetterTable({ letters, pager }: Props) {
  const now = useNow();
  const openDialog = useOpenDialog();
  const canReplay = useCan("operate");
  const [selected, setSelected] = useState<string[]>([]);
  const steady = useSteadyRows(letters, ({ taskId }) => taskId, selected.length > 0);
  const { rows } = steady;
  const chosen = rows.filter(({ taskId }) => selected.includes(taskId));
  const toggle = (id: string) =>
    setSelected(
      selected.includes(id) ? selected.filter((other) => other !== id) : [...selected, id],
    );

  function onReplayed() {
    setSelected([]);
    steady.release();
  }

  return (
    <>
      <div className="card">
        {canReplay && (
          <div className="sticky top-0 z-10 flex items-center justify-between gap-3 rounded-t-xl border-b border-line bg-surface px-4 py-2">
            <label className="flex cursor-pointer items-center gap-3">
              <input
                type="checkbox"
                className="size-4"
                checked={chosen.length === rows.length}
                onChange={(event) =>
                  setSelected(event.target.checked ? rows.map(({ taskId }) => taskId) : [])
                }
              />
              {chosen.length > 0
                ? `${chosen.length} of ${rows.length} selected`
                : `Select these ${rows.length}`}
            </label>
            <Button
              look="primary"
              disabled={chosen.length === 0}
              onClick={() =>
                openDialog((close) => (
                  <ReplayDialog letters={chosen} onReplayed={onReplayed} onClose={close} />
                ))
              }
            >
              <RotateCcw aria-hidden /> Replay selected
            </Button>
          </div>
        )}
        <table aria-label="Dead letters" className="rows" {...steady.watchPointer}>
          <thead>
            <tr>
              <th className="w-44">Task</th>
              <th className="w-1/5">Queue</th>
              <th>Error</th>
              <th className="w-48">Failed</th>
              <th className="w-30 text-end!">Spent</th>
            </tr>
          </thead>
          <tbody>
            {rows.map((letter) => {
              const { taskId, queue, error, diedAt, attemptCount, costUsd } = letter;
              return (
                <tr key={taskId} className={clsx(selected.includes(taskId) && "bg-accent-wash")}>
                  <td>
                    <div className="flex items-center gap-3">
                      {canReplay && (
                        <input
                          type="checkbox"
                          className="size-4 shrink-0"
                          aria-label={`Select ${taskId}`}
                          checked={selected.includes(taskId)}
                          onChange={() => toggle(taskId)}
                        />
                      )}
                      <TaskLink id={taskId} />
                    </div>
                  </td>
                  <td>
                    <QueueLink name={queue} />
                  </td>
                  <td className="col-span-full">
                    <ErrorText error={error} oneLine />
                  </td>
                  <td>
                    {steady.hasLeft(letter)
                      ? "No longer on this page"
                      : timeInState({ state: "dead", at: diedAt }, now)}
                    <div className="text-xs text-muted">
                      <Time at={diedAt} />
                    </div>
                  </td>
                  <td className="md:text-end">
                    {countOf(attemptCount, "attempt")}
                    <div className="text-xs text-muted">
                      {costUsd === null ? "cost unknown" : usd(costUsd)}
                    </div>
                  </td>
                </tr>
              );
            })}
          </tbody>
        </table>
      </div>
      <Pager {...pager} heldBack={steady.newcomers.length} />
    </>
  );
}
