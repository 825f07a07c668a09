import { request } from "@/components/data/request";
import { useCommand } from "@/components/data/use-command";
import { useLive } from "@/components/data/use-live";
import { FormDialog, type FormFields } from "@/components/ui/dialog";
import { TextField } from "@/components/ui/field";
import type { Control, ControlPreview } from "@/lib/controls/control.contract";
import type { Wire } from "@/lib/core/wire.contract";
import { countOf } from "@/lib/core/words";
import { TargetName } from "./target-name";

export function LiftDialog({ control, onClose }: { control: Wire<Control>; onClose: () => void }) {
  const preview = useLive<ControlPreview>("/v1/controls/preview", control.target).data;
  const command = useCommand(({ reason }: FormFields) =>
    request("DELETE", `/api/v1/controls/${control.id}`, { reason: reason?.trim() || undefined }),
  );
  return (
    <FormDialog
      title={
        <>
          Lift the {control.kind} on <TargetName target={control.target} />
        </>
      }
      confirm={`Lift the ${control.kind}`}
      command={command}
      onClose={onClose}
    >
      <p className="-mt-3 min-h-10 text-muted">
        {preview &&
          (control.kind === "pause"
            ? `Workers can start the ${countOf(preview.ready, "ready task")} at once.`
            : `Intake opens, and what this shed deferred becomes ready at once. Sheds hold ${countOf(preview.deferred, "task")} here.`)}{" "}
        Any other control stays on.
      </p>
      <TextField
        name="reason"
        label="Reason (optional)"
        dir="auto"
        autoComplete="off"
        maxLength={500}
        data-first-focus
      />
    </FormDialog>
  );
}
