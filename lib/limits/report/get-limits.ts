import { z } from "zod";
import { sharedQuery } from "@/lib/auth/operation";
import { joinTransaction } from "@/lib/engine/client/session";
import { readBacklogs } from "@/lib/metrics/read-backlogs";
import { readAsOf } from "@/lib/metrics/read-window";
import { readQueues } from "@/lib/policy/read-queues";
import { countedBacklogs } from "../holders/counted-backlogs";
import { readLimits } from "../limits";
import { reportBudgets, reportTaskBudgets } from "./report-budgets";
import { reportQueues } from "./report-queues";
import { reportResources } from "./report-resources";
import { reportCaps, reportPools } from "./report-slots";
import { reportUrgent } from "./report-urgent";
import { limitsReport } from "./report.contract";

export const getLimits = sharedQuery({
  permission: "read",
  input: z.strictObject({}),
  output: limitsReport,
  async run({ db }) {
    const asOf = await readAsOf(db);
    const limits = await readLimits(joinTransaction(db));
    const backlogs = await countedBacklogs(db, await readBacklogs(db));
    const listed = (await readQueues(db)).filter((queue) => queue.listed);
    return {
      asOf,
      // A queue stays listed between its tasks, so that the page does not jump as each comes and goes.
      queues: (await reportQueues(db, listed, asOf)).filter(({ verdict }) => verdict !== "idle"),
      pools: reportPools(limits, backlogs),
      caps: reportCaps(limits, backlogs),
      resources: await reportResources(db, limits),
      budgets: await reportBudgets(db, limits),
      taskBudgets: reportTaskBudgets(limits),
      urgent: await reportUrgent(db, limits),
    };
  },
});
