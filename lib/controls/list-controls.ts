import { sharedQuery } from "@/lib/auth/operation";
import { listOf, nothing } from "@/lib/core/fields.contract";
import { readQueues } from "@/lib/policy/read-queues";
import { binds } from "./binds.contract";
import { activeControl } from "./control.contract";
import { firstDeletionAt } from "./first-deletion";
import { readControls } from "./read-controls";

export const listControls = sharedQuery({
  permission: "read",
  input: nothing,
  output: listOf(activeControl),
  async run({ db }) {
    const controls = await readControls(db);
    const queues = controls.length > 0 ? await readQueues(db) : [];
    const items = [];
    for (const control of controls) {
      const bound = queues.filter((queue) => binds(control, queue)).map(({ name }) => name);
      const deletion = control.kind === "pause" ? await firstDeletionAt(db, bound) : null;
      items.push({ ...control, firstDeletionAt: deletion });
    }
    return { items, next: null };
  },
});
