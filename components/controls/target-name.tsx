import type { ControlTarget } from "@/lib/controls/control.contract";

export function TargetName({ target }: { target: ControlTarget }) {
  return (
    <>
      the {target.queue === undefined ? "class" : "queue"}{" "}
      <bdi className="font-semibold">{target.queue ?? target.class}</bdi>
    </>
  );
}
