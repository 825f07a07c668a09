import { sharedQuery } from "@/lib/auth/operation";
import { listOf, nothing } from "@/lib/core/fields.contract";
import { control } from "./control.contract";
import { readControls } from "./read-controls";

export const listControls = sharedQuery({
  permission: "read",
  input: nothing,
  output: listOf(control),
  async run({ db }) {
    return { items: await readControls(db), next: null };
  },
});
