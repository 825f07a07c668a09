import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { GoogleGenAI } from "@google/genai";
import { generateText, streamText } from "ai";
import OpenAI from "openai";
import { onTestFinished } from "vitest";
import { startMockAi } from "./mock-ai";

export const QUESTION = "What is a spillway?";

const apiKey = "mock";
const messages = [{ role: "user" as const, content: QUESTION }];

export async function mockAiForTest() {
  const mock = await startMockAi();
  onTestFinished(() => mock.close());
  return mock;
}

/** One question through each real client. `stream` calls `onText` when text arrives. */
export const CLIENTS = {
  openai(url, { timeout = undefined, maxRetries = 0 } = {}) {
    const client = new OpenAI({ apiKey, baseURL: `${url}/v1`, timeout, maxRetries });
    const request = { model: "gpt-4o", messages };
    return {
      client,
      ask: () => client.chat.completions.create(request),
      stream: (onText = () => {}) =>
        client.chat.completions
          .stream({ ...request, stream_options: { include_usage: true } })
          .on("content", onText)
          .finalChatCompletion(),
    };
  },

  "openai responses"(url, { timeout = undefined, maxRetries = 0 } = {}) {
    const client = new OpenAI({ apiKey, baseURL: `${url}/v1`, timeout, maxRetries });
    const request = { model: "gpt-4o", input: QUESTION };
    return {
      client,
      ask: () => client.responses.create(request),
      stream: (onText = () => {}) =>
        client.responses.stream(request).on("response.output_text.delta", onText).finalResponse(),
    };
  },

  anthropic(url, { timeout = undefined, maxRetries = 0 } = {}) {
    const client = new Anthropic({ apiKey, baseURL: url, timeout, maxRetries });
    const request = { model: "claude-haiku-4-5", max_tokens: 1024, messages };
    return {
      client,
      ask: () => client.messages.create(request),
      stream: (onText = () => {}) =>
        client.messages.stream(request).on("text", onText).finalMessage(),
    };
  },

  gemini(url, { timeout = undefined } = {}) {
    const httpOptions = { baseUrl: url, timeout };
    const client = new GoogleGenAI({ apiKey, vertexai: false, httpOptions });
    const request = { model: "gemini-2.5-flash", contents: QUESTION };
    return {
      client,
      ask: () => client.models.generateContent(request),
      async stream(onText = () => {}) {
        let last;
        for await (last of await client.models.generateContentStream(request)) {
          onText();
        }
        return last;
      },
    };
  },

  ai(url, { timeout = undefined, maxRetries = 0 } = {}) {
    const client = createOpenAI({ apiKey, baseURL: `${url}/v1` });
    const request = { model: client("gpt-4o"), prompt: QUESTION, timeout, maxRetries };
    return {
      client,
      ask: () => generateText(request),
      async stream(onText = () => {}) {
        let finished;
        const result = streamText({
          ...request,
          onError() {},
          onFinish: (event) => void (finished = event),
        });
        for await (const part of result.fullStream) {
          if (part.type === "text-delta") {
            onText();
          } else if (part.type === "error") {
            throw part.error;
          }
        }
        return finished;
      },
    };
  },
};
