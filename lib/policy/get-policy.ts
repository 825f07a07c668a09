import { sharedQuery } from "@/lib/auth/operation";
import { nothing } from "@/lib/core/fields.contract";
import { policy } from "./policy.contract";
import { readClasses } from "./read-classes";
import { policyOf, readQueues } from "./read-queues";

export const getPolicy = sharedQuery({
  permission: "read",
  input: nothing,
  output: policy,
  async run({ db }) {
    const queues = await readQueues(db);
    return {
      classes: await readClasses(db),
      queues: queues.filter((queue) => queue.listed).map(policyOf),
    };
  },
});
