import type { Control } from "./control.contract";

export function binds(
  control: Pick<Control, "target">,
  queue: { name: string; class: string },
): boolean {
  return control.target.queue === queue.name || control.target.class === queue.class;
}
