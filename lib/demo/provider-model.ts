import { MINUTE } from "@/lib/core/time";
import { around, DEMO_QUEUES } from "./scenario";

const CONTEXT_TOKENS = 200_000;
const REQUESTS_PER_MINUTE = 94;
const BURST = 12;

export interface Completion {
  model: string;
  content: string;
  usage: { prompt_tokens: number; completion_tokens: number };
}

export type Answer = { seconds: number } & (
  { status: 200; body: Completion } | { status: 400 | 429; body: { error: { message: string } } }
);

/** How the mock AI provider behaves, apart from HTTP and from the clock, so history can use it too. */
export class ProviderModel {
  private readonly allowances = new Map<string, { requests: number; at: number }>();

  answer(model: string, inputTokens: number, nowSeconds: number): Answer {
    const profile = DEMO_QUEUES.find((queue) => queue.model === model);
    if (!profile) {
      return refusal(400, `There is no model called ${model}.`);
    }
    const shortfall = this.spend(model, nowSeconds);
    if (shortfall > 0) {
      const limit = `${REQUESTS_PER_MINUTE} requests per minute`;
      return refusal(
        429,
        `Rate limit of ${limit} reached for ${model}. Try again in ${shortfall}ms.`,
      );
    }
    if (inputTokens > CONTEXT_TOKENS) {
      return refusal(
        400,
        `The prompt is too long: ${inputTokens} tokens, and ${model} takes ${CONTEXT_TOKENS}.`,
      );
    }

    const length = around(1, 0.35);
    const isGarbled = Math.random() < (profile.garbledShare ?? 0);
    return {
      status: 200,
      seconds: profile.typicalSeconds * length,
      body: {
        model,
        content: isGarbled ? "Sure! Here is the JSON:" : '{"ok":true}',
        usage: {
          prompt_tokens: inputTokens,
          completion_tokens: Math.round(profile.outputTokens * length),
        },
      },
    };
  }

  /** A token bucket per model. Returns the milliseconds until there is room, or 0 after taking it. */
  private spend(model: string, now: number): number {
    const perSecond = REQUESTS_PER_MINUTE / MINUTE;
    const last = this.allowances.get(model) ?? { requests: BURST, at: now };
    const requests = Math.min(BURST, last.requests + Math.max(0, now - last.at) * perSecond);
    this.allowances.set(model, { requests: requests >= 1 ? requests - 1 : requests, at: now });
    return requests >= 1 ? 0 : Math.ceil((1000 * (1 - requests)) / perSecond);
  }
}

function refusal(status: 400 | 429, message: string): Answer {
  return { status, seconds: around(0.15, 0.2), body: { error: { message } } };
}
