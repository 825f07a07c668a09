import { Pause, ShieldMinus, SlidersHorizontal } from "lucide-react";
import { useLive } from "@/components/data/use-live";
import { useCanAt } from "@/components/shell/directory";
import { useNow } from "@/components/shell/session";
import { Button } from "@/components/ui/button";
import { useOpenDialog } from "@/components/ui/dialog-host";
import { secondsFrom } from "@/components/ui/format";
import type { ActiveControl } from "@/lib/controls/control.contract";
import { describeLimit, formatLimit } from "@/lib/controls/override.contract";
import { targetOf } from "@/lib/controls/target.contract";
import { DAY } from "@/lib/core/time";
import type { List, Wire } from "@/lib/core/wire.contract";
import { formatDuration } from "@/lib/core/words";
import { LiftDialog } from "./lift-dialog";
import { TargetName } from "./target-name";

const DOING = {
  pause: "Processing is paused for",
  defer: "Intake is shed (deferred) for",
  refuse: "Intake is shed (refused) for",
};

const ICONS = { pause: Pause, shed: ShieldMinus, override: SlidersHorizontal };

function doing({ mode, limit, value }: Wire<ActiveControl>): string {
  return limit === null
    ? DOING[mode ?? "pause"]
    : `An override sets ${describeLimit(limit)} to ${formatLimit(limit, value)} for`;
}

export function ControlBanner() {
  const controls = useLive<List<ActiveControl>>("/v1/controls").data?.items ?? [];
  if (controls.length === 0) {
    return null;
  }
  return (
    <section
      aria-label="Active controls"
      className="rounded-xl border border-accent/30 bg-accent-wash"
    >
      <ul className="divide-y divide-accent/20">
        {controls.map((control) => (
          <ControlLine key={control.id} control={control} />
        ))}
      </ul>
    </section>
  );
}

function ControlLine({ control }: { control: Wire<ActiveControl> }) {
  const now = useNow();
  const openDialog = useOpenDialog();
  const canLift = useCanAt("operate", control.target);
  const { kind, target, rule, author, reason, expiresAt, firstDeletionAt } = control;
  const Icon = ICONS[kind];
  const openEnded = rule ? "until it is no longer needed" : "until lifted";
  const timeTo = (moment: string) => formatDuration(Math.max(0, secondsFrom(now, moment)));
  const deletionIsNear =
    firstDeletionAt &&
    secondsFrom(now, firstDeletionAt) < DAY &&
    !(expiresAt && expiresAt < firstDeletionAt);

  return (
    <li className="flex items-center gap-3 px-4 py-2">
      <Icon aria-hidden className="size-4 shrink-0 text-accent" />
      <div className="flex min-w-0 flex-1 flex-wrap gap-x-3 wrap-anywhere">
        <p>
          {doing(control)} <TargetName target={target} />
        </p>
        <p className="text-muted">
          “<bdi>{reason}</bdi>” · <bdi>{author}</bdi> ·{" "}
          <span className="whitespace-nowrap">
            {expiresAt ? `${timeTo(expiresAt)} left` : openEnded}
          </span>
        </p>
        {deletionIsNear && (
          <p className="w-full font-medium text-bad">
            pg-boss starts deleting these waiting tasks in {timeTo(firstDeletionAt)}.
          </p>
        )}
      </div>
      {canLift && (
        <Button
          small
          aria-label={`Lift the ${kind}: ${targetOf(target).name}`}
          onClick={() => openDialog((close) => <LiftDialog control={control} onClose={close} />)}
        >
          Lift
        </Button>
      )}
    </li>
  );
}
