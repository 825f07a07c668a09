import Anthropic from "@anthropic-ai/sdk";
import OpenAI from "openai";

/** Calls through the real clients. With the mock's default reply they cost $0.0075 and $0.0105. */
export function clientsOf(url) {
  const openai = new OpenAI({ baseURL: `${url}/v1`, apiKey: "test", maxRetries: 0 });
  const anthropic = new Anthropic({ baseURL: url, apiKey: "test", maxRetries: 0 });
  const messages = (content) => [{ role: "user", content }];
  const claudeParams = (prompt) => ({
    model: "claude-sonnet-4-5",
    max_tokens: 1000,
    messages: messages(prompt),
  });
  return {
    anthropic,
    claudeParams,
    askGpt: (prompt, signal = undefined) =>
      openai.chat.completions.create({ model: "gpt-4o", messages: messages(prompt) }, { signal }),
    askClaude: (prompt, signal = undefined) =>
      anthropic.messages.create(claudeParams(prompt), { signal }),
  };
}
