import { useCanAt } from "@/components/shell/directory";
import { Button } from "@/components/ui/button";
import { useOpenDialog } from "@/components/ui/dialog-host";
import { describeLimit } from "@/lib/controls/override.contract";
import { targetOf } from "@/lib/controls/target.contract";
import { type Overridden, OverrideDialog } from "./override-dialog";

export function OverrideButton(props: Overridden) {
  const openDialog = useOpenDialog();
  if (!useCanAt("operate", props.target)) {
    return null;
  }
  return (
    <Button
      small
      aria-label={`Override ${describeLimit(props.limit)}: ${targetOf(props.target).name}`}
      onClick={() => openDialog((close) => <OverrideDialog {...props} onClose={close} />)}
    >
      Override
    </Button>
  );
}
