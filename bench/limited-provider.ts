import { setTimeout as sleep } from "node:timers/promises";
import { startMockAi } from "../test/mock-ai";

/** A provider with a bucket of one minute's input tokens that refills evenly, and calls of about a second. */
export async function startLimitedProvider(tokensPerMinute) {
  const ai = await startMockAi();
  const perSecond = tokensPerMinute / 60;
  const calls = [];
  let [level, filledAt] = [tokensPerMinute, Date.now()];

  ai.respond(async () => {
    const at = Date.now();
    const inputTokens = 800 + Math.floor(Math.random() * 401);
    level = Math.min(tokensPerMinute, level + ((at - filledAt) / 1000) * perSecond);
    filledAt = at;
    const isRefused = level < inputTokens;
    level -= isRefused ? 0 : inputTokens;
    calls.push({ at, isRefused, inputTokens });

    const fullAt = new Date(at + (1000 * (tokensPerMinute - level)) / perSecond);
    const headers = {
      "anthropic-ratelimit-input-tokens-limit": String(tokensPerMinute),
      "anthropic-ratelimit-input-tokens-remaining": String(Math.floor(level / 1000) * 1000),
      "anthropic-ratelimit-input-tokens-reset": fullAt.toISOString(),
    };
    if (isRefused) {
      return { status: 429, headers: { ...headers, "retry-after": "1" } };
    }
    await sleep(600 + Math.random() * 800);
    return { inputTokens, outputTokens: 200, headers };
  });
  return { url: ai.url, calls, close: ai.close };
}
