import { Settings2 } from "lucide-react";
import type { ReactNode } from "react";
import { useCan } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { useOpenDialog } from "@/components/ui/dialog-host";

export function SettingsButton({ dialog }: { dialog: (close: () => void) => ReactNode }) {
  const openDialog = useOpenDialog();
  return (
    useCan("setPolicy") && (
      <Button onClick={() => openDialog(dialog)}>
        <Settings2 aria-hidden /> Settings
      </Button>
    )
  );
}
