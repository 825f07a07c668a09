import { FlaskConical } from "lucide-react";

export function SimulatedNotice() {
  return (
    <aside
      aria-label="Demo"
      className="flex items-center justify-center gap-1.5 bg-warn-wash px-4 py-1 text-xs text-warn"
    >
      <FlaskConical aria-hidden className="size-3.5 shrink-0" />
      <p>
        <strong className="font-semibold">Simulated demo.</strong> The traffic and its costs are not
        real.
      </p>
    </aside>
  );
}
