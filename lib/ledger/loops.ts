import { releaseStragglers, settleControls } from "@/lib/controls/settle-controls";
import type { Loop } from "@/lib/core/loop";
import { MINUTE } from "@/lib/core/time";
import type { Database } from "@/lib/db/client";
import { assignCauses } from "@/lib/dead-letters/assign-causes";
import { maskOldLetters } from "@/lib/dead-letters/searched-text";
import { shedAutomatically } from "@/lib/ladder/shed-automatically";
import { releasePlacesOfGoneWorkers } from "@/lib/limits/holders/release-places";
import { keepRunLimits } from "@/lib/policy/run-limits";
import { advanceReplays } from "@/lib/replays/advance-replay";
import { decideScaling } from "@/lib/scaling/decide-scaling";
import { storeReadings } from "@/lib/status-links/store-readings";
import { checkCapture } from "./check-capture";
import { collect } from "./collect";
import { enforceRetention } from "./enforce-retention";
import { sweepPage } from "./sweep";
import { withLedger } from "./with-ledger";

/** Everything that Spillway does unasked. Any number of replicas may run these at once. */
export function backgroundLoops(database: Database): Loop[] {
  return [
    { name: "collector", restSeconds: 0.4, step: () => collect(database) },
    { name: "reconciler", restSeconds: 0.5, step: () => sweepPage(database) },
    { name: "capture check", restSeconds: 3, step: () => checkCapture(database) },
    { name: "controls", restSeconds: 0.5, step: () => settleControls(database) },
    { name: "late releases", restSeconds: MINUTE, step: () => releaseStragglers(database) },
    { name: "caps", restSeconds: 2, step: () => releasePlacesOfGoneWorkers(database) },
    { name: "replays", restSeconds: 0.5, step: () => advanceReplays(database) },
    { name: "causes", restSeconds: MINUTE, step: () => withLedger(database, assignCauses) },
    { name: "masking", restSeconds: MINUTE, step: () => withLedger(database, maskOldLetters) },
    { name: "shedding", restSeconds: 1, step: () => shedAutomatically(database) },
    { name: "run limits", restSeconds: 5, step: () => keepRunLimits(database) },
    { name: "scaling", restSeconds: 5, step: () => decideScaling(database) },
    { name: "statuses", restSeconds: 2, step: () => storeReadings(database) },
    { name: "retention", restSeconds: MINUTE, step: () => enforceRetention(database) },
  ];
}
