import { request } from "@/components/data/request";
import { useCommand } from "@/components/data/use-command";
import { TaskLink } from "@/components/tasks/task-links";
import { Button } from "@/components/ui/button";
import { Dialog, FormDialog, type FormFields } from "@/components/ui/dialog";
import { ReasonField } from "@/components/ui/field";
import type { Wire } from "@/lib/core/wire.contract";
import { countOf, formatCount } from "@/lib/core/words";
import type { Replay, SkipReason } from "@/lib/dead-letters/dead-letter.contract";

const SKIPPED_BECAUSE: Record<SkipReason, string> = {
  not_dead: "is not a dead letter",
  already_handled: "has been replayed already",
  past_deadline: "is past its deadline",
  conflict: "has the same key as a live task in its queue",
  queue_deleted: "belongs to a queue that has been deleted",
};

interface Props {
  letters: { taskId: string; queue: string }[];
  onReplayed?: () => void;
  onClose: () => void;
}

export function ReplayDialog({ letters, onReplayed, onClose }: Props) {
  const command = useCommand(async ({ reason }: FormFields) => {
    const taskIds = letters.map(({ taskId }) => taskId);
    const replay = await request<Replay>("POST", "/api/v1/replays", { taskIds, reason });
    onReplayed?.();
    if (replay.skipped.length === 0) {
      onClose();
    }
    return replay;
  });
  if (command.data) {
    return <Skipped replay={command.data} onClose={onClose} />;
  }

  const title = `Replay ${countOf(letters.length, "dead letter")}`;
  const queues = [...new Set(letters.map(({ queue }) => queue))];
  return (
    <FormDialog title={title} confirm={title} command={command} onClose={onClose} staysOpen>
      <p className="-mt-3 text-muted">
        Each goes back to its queue now, with the same id, payload and options, and a fresh
        allowance of attempts. Those attempts cost money like any other, but finished steps and
        effects are not repeated.
      </p>
      <ul className="flex flex-col gap-1 rounded-lg bg-sunken px-3 py-2">
        {queues.map((name) => (
          <li key={name} className="flex justify-between gap-3">
            <bdi className="truncate">{name}</bdi>
            <span className="font-medium">
              {formatCount(letters.filter(({ queue }) => queue === name).length)}
            </span>
          </li>
        ))}
      </ul>
      <ReasonField />
    </FormDialog>
  );
}

function Skipped({ replay, onClose }: { replay: Wire<Replay>; onClose: () => void }) {
  return (
    <Dialog
      title={`Replayed ${formatCount(replay.replayed)}, and skipped ${formatCount(replay.skipped.length)}`}
      onClose={onClose}
    >
      <ul className="mb-4 flex flex-col gap-1" onClick={onClose}>
        {replay.skipped.map(({ taskId, because }) => (
          <li key={taskId}>
            <TaskLink id={taskId} /> {SKIPPED_BECAUSE[because]}.
          </li>
        ))}
      </ul>
      <div className="flex justify-end">
        <Button look="primary" onClick={onClose} data-first-focus>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
