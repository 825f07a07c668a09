import { classPath } from "@/components/data/paths";
import { request } from "@/components/data/request";
import { useCommand } from "@/components/data/use-command";
import { FormDialog, type FormFields } from "@/components/ui/dialog";
import { WaitTargetField, waitTargetOf } from "./wait-target-field";

interface Props {
  name: string;
  waitTargetSeconds: number;
  onClose: () => void;
}

export function ClassSettingsDialog({ name, waitTargetSeconds, onClose }: Props) {
  const command = useCommand((fields: FormFields) =>
    request("PATCH", `/api/v1${classPath(name)}`, { waitTargetSeconds: waitTargetOf(fields) }),
  );
  return (
    <FormDialog title={`Settings of ${name}`} confirm="Save" command={command} onClose={onClose}>
      <p className="-mt-3 text-muted">
        A task that waits longer than the target is late. It holds for each queue of the class that
        has no target of its own.
      </p>
      <WaitTargetField seconds={waitTargetSeconds} />
    </FormDialog>
  );
}
