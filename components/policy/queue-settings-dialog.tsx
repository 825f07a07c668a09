import { queuePath } from "@/components/data/paths";
import { request } from "@/components/data/request";
import { useCommand } from "@/components/data/use-command";
import { FormDialog, type FormFields } from "@/components/ui/dialog";
import { SelectField } from "@/components/ui/field";
import { formatDuration } from "@/lib/core/words";
import type { QueuePolicy } from "@/lib/policy/policy.contract";
import { WaitTargetField, waitTargetOf } from "./wait-target-field";

interface Props {
  queue: QueuePolicy;
  classes: { name: string; waitTargetSeconds: number }[];
  onClose: () => void;
}

export function QueueSettingsDialog({ queue, classes, onClose }: Props) {
  const command = useCommand((fields: FormFields) =>
    request("PATCH", `/api/v1${queuePath(queue.name)}`, {
      class: fields.class,
      waitTargetSeconds: waitTargetOf(fields),
    }),
  );
  const byUrgency = classes.toSorted(
    (one, other) => one.waitTargetSeconds - other.waitTargetSeconds,
  );
  return (
    <FormDialog
      title={
        <>
          Settings of <bdi>{queue.name}</bdi>
        </>
      }
      confirm="Save"
      command={command}
      onClose={onClose}
    >
      <SelectField
        name="class"
        label="Class"
        defaultValue={queue.class}
        hint="The class's pauses and sheds bind this queue at once."
      >
        {byUrgency.map(({ name, waitTargetSeconds }) => (
          <option key={name} value={name}>
            {name} (wait target {formatDuration(waitTargetSeconds)})
          </option>
        ))}
      </SelectField>
      <WaitTargetField
        seconds={queue.hasOwnWaitTarget ? queue.waitTargetSeconds : null}
        whenEmpty="Leave it empty to follow the class."
      />
    </FormDialog>
  );
}
