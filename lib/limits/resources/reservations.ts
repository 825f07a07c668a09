import type { Engine } from "@/lib/engine/client/engine";
import type { Lease } from "@/lib/engine/client/lease";
import type { Session } from "@/lib/engine/client/session";
import { readLimits } from "../limits";
import { findLastingMisfit, findShortage, type Resource } from "./find-room";
import { beginCall, type CallOutcome, endCall, type EndedCall, recordWait } from "./record-call";
import { lockResources, openResources, saveResources } from "./resource-rows";
import type { CallRequest, Estimate, Rate } from "./resource-state";

export interface Call extends Estimate {
  id: string;
  resources: string[];
}

export type Reservation =
  | { state: "reserved" }
  | { state: "no_room"; resource: string }
  | { state: "never_fits"; reason: string };

const RATE_WORDS: Record<Rate, string> = {
  requests: "requests",
  inputTokens: "input tokens",
  outputTokens: "output tokens",
  tokens: "tokens",
};

/** Takes room in every one of the call's resources, or in none. */
export async function reserve(
  engine: Engine,
  transaction: Session,
  lease: Lease,
  call: Call,
): Promise<Reservation> {
  const rows = await lockResources(transaction, call.resources);
  const limits = await readLimits(transaction);
  const resources = await openResources(engine, transaction, rows, limits);
  const { inputTokens, outputTokens } = call;
  const { queue, isUrgent: urgent } = lease;
  const request = { queue, class: limits.classOf(queue), urgent, inputTokens, outputTokens };

  for (const resource of resources) {
    const misfit = findLastingMisfit(limits, resource, request);
    if (misfit) {
      return { state: "never_fits", reason: explainMisfit(resource.name, request, misfit) };
    }
  }

  const short = resources.filter((resource) => noteShortage(resource, request));
  if (short[0]) {
    await saveResources(transaction, short);
    return { state: "no_room", resource: short[0].name };
  }
  resources.forEach((resource) => beginCall(resource, request));
  await saveResources(transaction, resources);
  await transaction.query(
    `INSERT INTO spillway.reservation
       (id, resource, queue, class, engine_id, run_started_at, reserved_at, input_tokens, output_tokens)
     SELECT $1, unnest($2::text[]), $3, $4, $5, $6, $7, $8, $9 ON CONFLICT DO NOTHING`,
    [
      ...[call.id, resources.map(({ name }) => name), queue, request.class],
      ...[lease.id, lease.startedAt, limits.now, inputTokens, outputTokens],
    ],
  );
  return { state: "reserved" };
}

/** Corrects the estimate, frees the call's place, and learns from how it went. Returns false if it is not held. */
export function settle(engine: Engine, lease: Lease, id: string, outcome: CallOutcome) {
  return engine.transaction(async (transaction) => {
    const read = () =>
      transaction.query<EndedCall & { resource: string }>(
        `SELECT resource, class, reserved_at AS "reservedAt",
           input_tokens AS "inputTokens", output_tokens AS "outputTokens"
         FROM spillway.reservation WHERE id = $1 AND engine_id = $2`,
        [id, lease.id],
      );
    const rows = await lockResources(
      transaction,
      (await read()).map(({ resource }) => resource),
    );
    const [call] = await read();
    if (!call) {
      return false;
    }
    const resources = await openResources(engine, transaction, rows, await readLimits(transaction));
    resources.forEach((resource) => endCall(resource, call, outcome));
    await saveResources(transaction, resources);
    await transaction.query("DELETE FROM spillway.reservation WHERE id = $1", [id]);

    const waiters = resources.flatMap(({ state }) => state.waiters);
    const cramped = waiters.filter(({ shortage }) => shortage === "concurrency");
    for (const queue of new Set(cramped.map((waiter) => waiter.queue))) {
      await engine.announce(transaction, queue);
    }
    return true;
  });
}

function noteShortage(resource: Resource, request: CallRequest): boolean {
  const noRoom = findShortage(resource, request);
  if (noRoom) {
    recordWait(resource, request, noRoom);
  }
  return noRoom !== undefined;
}

function explainMisfit(
  resource: string,
  request: CallRequest,
  { rate, amount, limit, usable }: NonNullable<ReturnType<typeof findLastingMisfit>>,
): string {
  const forClass = usable < limit ? `, of which the class ${request.class} may use ${usable}` : "";
  return (
    `This call can never fit: it needs ${amount} ${RATE_WORDS[rate]}, and "${resource}" allows ` +
    `${limit} a minute${forClass}. Make the call smaller, or raise the limit.`
  );
}
