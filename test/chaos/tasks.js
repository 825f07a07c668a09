import { defineTask } from "spillway/sdk";
import { z } from "zod";

/** Enough that no task dies of the faults alone. A killed worker is missed after ten seconds. */
const ATTEMPTS = 50;
const HEARTBEAT_SECONDS = 10;

export const guarded = defineTask("guarded", z.object({ name: z.number() }), {
  attempts: ATTEMPTS,
  heartbeatSeconds: HEARTBEAT_SECONDS,
  backoffSeconds: 0.05,
  maxBackoffSeconds: 1,
});

/** Sent and worked with pg-boss alone. */
export const plain = {
  queue: "plain",
  options: { retryLimit: ATTEMPTS - 1, heartbeatSeconds: HEARTBEAT_SECONDS },
};
