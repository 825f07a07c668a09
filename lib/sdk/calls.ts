import { randomUUID } from "node:crypto";
import { z } from "zod";
import { clearCall } from "@/lib/claims/clear-call";
import { limitName } from "@/lib/limits/limits.contract";
import { readRateHeaders } from "@/lib/limits/resources/rate-headers";
import type { CallOutcome } from "@/lib/limits/resources/record-call";
import { settle } from "@/lib/limits/resources/reservations";
import type { Estimate } from "@/lib/limits/resources/resource-state";
import { tokensOf } from "./meter";
import { readFailure } from "./read-failure";
import { mistake, type Run } from "./run";
import { TaskError } from "./task-error";
import { causeChain, field, headerOf } from "./thrown-value";

export interface CallOptions {
  /** The named limits that the call must fit. With no room, the task is given back to wait. */
  resource?: string | string[];
  /** What to reserve until the real usage is known. An upper bound keeps the limits exact. */
  estimate?: Partial<Estimate>;
}

/** Makes a call for which there is room, and then settles it. */
export type Permit = <Result>(work: () => Result) => Promise<Awaited<Result>>;

const tokens = z.number().min(0).max(2e9).transform(Math.ceil).default(0);
const callOptions = z.object({
  resource: z
    .union([limitName.transform((name) => [name]), z.array(limitName).max(10)])
    .default([]),
  estimate: z.strictObject({ inputTokens: tokens, outputTokens: tokens }).prefault({}),
});
const NOTHING = { inputTokens: 0, outputTokens: 0 };

/** Returns once budgets and resources allow the call. Until they do, it parks `runs`, which share it. */
export async function permitCall(
  runs: [Run, ...Run[]],
  options: CallOptions,
  costsMoney: boolean,
): Promise<Permit> {
  const parsed = callOptions.safeParse(options);
  if (!parsed.success) {
    throw mistake("A call's resource or estimate is not valid.", parsed.error);
  }
  const [run, ...others] = runs;
  const { resource: resources, estimate } = parsed.data;
  const call = { id: randomUUID(), resources, ...estimate, costsMoney };
  const clearance = await run.write(() => clearCall(run.engine, run.claim, call));

  switch (clearance.state) {
    case "reserved":
      runs.forEach((one) => (one.hasCalled ||= costsMoney || resources.length > 0));
      return (work) =>
        resources.length === 0 ? Promise.resolve(work()) : makeCall(run, call.id, work);
    case "never_fits":
      throw new TaskError(clearance.reason, { kind: "too_large" });
    case "lost":
      throw run.lose();
    default:
      others.forEach((other) => other.parkLater({ seconds: 0, isHeldBack: true }));
      return run.park(
        clearance.state === "over_task_budget" ? clearance : { seconds: 0, isHeldBack: true },
      );
  }
}

async function makeCall<Result>(
  run: Run,
  id: string,
  work: () => Result,
): Promise<Awaited<Result>> {
  const end = (outcome: CallOutcome) =>
    run
      .write(() => settle(run.engine, run.claim.lease, id, outcome))
      .catch(run.engine.options.onError);
  try {
    const { result, response } = await withResponse(work());
    const used = tokensOf(field(result, "data")) ?? tokensOf(result);
    const sources = [response, result, field(result, "sdkHttpResponse")];
    await end({ succeeded: true, used, headers: headersOf(sources) });
    return result;
  } catch (error) {
    const { kind, refused, retryAfterSeconds } = readFailure(error);
    await end({
      succeeded: false,
      used: refused ? NOTHING : undefined,
      rateLimited: kind === "rate_limit" ? { retryAfterSeconds } : undefined,
      headers: headersOf(causeChain(error)),
    });
    throw error;
  }
}

/** OpenAI's and Anthropic's clients keep a success's headers on the promise, and not on its result. */
async function withResponse<Result>(pending: Result) {
  const result = await pending;
  const asResponse = field(pending, "asResponse");
  const response: unknown =
    typeof asResponse === "function" ? await asResponse.call(pending) : undefined;
  return { result, response };
}

function headersOf(sources: unknown[]) {
  return readRateHeaders((name) =>
    sources.map((source) => headerOf(source, name)).find((value) => value !== undefined),
  );
}
