import { query } from "@/lib/auth/operation";
import { queuesInScope } from "@/lib/policy/queues-in-scope";
import { controlPreview, controlTarget } from "./control.contract";
import { firstDeletionAt } from "./first-deletion";

/** What a pause or shed of a target would touch. */
export const previewControl = query({
  permission: "read",
  input: controlTarget,
  output: controlPreview,
  async run({ db }, target) {
    const queues = (await queuesInScope(db, target))
      .filter(({ listed }) => listed)
      .map(({ name }) => name);
    const counts = await db.taskCount.groupBy({
      by: "state",
      where: { queue: { in: queues } },
      _sum: { count: true },
    });
    const total = (state: string) => counts.find((each) => each.state === state)?._sum.count ?? 0;
    return {
      queues,
      ready: total("ready"),
      running: total("running"),
      deferred: total("deferred"),
      firstDeletionAt: await firstDeletionAt(db, queues),
    };
  },
});
