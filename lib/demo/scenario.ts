import { MINUTE } from "@/lib/core/time";

/** The imaginary shop whose queues the demo runs. Live traffic and history both follow this. */
export interface DemoQueue {
  name: string;
  class: string;
  waitTargetSeconds?: number;
  tasksPerMinute: number;
  workers: number;
  model: string;
  typicalSeconds: number;
  inputTokens: number;
  outputTokens: number;
  /** The share of inputs that no model could take in. */
  oversizedShare?: number;
  /** The share of answers that are not the JSON asked for. */
  garbledShare?: number;
  subject: string;
}

export const CATALOGUE: DemoQueue = {
  name: "catalogue/describe-product",
  class: "batch",
  waitTargetSeconds: 90,
  tasksPerMinute: 3,
  workers: 8,
  model: "gpt-4o-mini",
  typicalSeconds: 4,
  inputTokens: 1400,
  outputTokens: 420,
  subject: "product",
};

export const DEMO_QUEUES: DemoQueue[] = [
  {
    name: "support/draft-reply",
    class: "interactive",
    tasksPerMinute: 12,
    workers: 3,
    model: "claude-haiku-4-5",
    typicalSeconds: 3,
    inputTokens: 2200,
    outputTokens: 260,
    subject: "ticket",
  },
  {
    name: "search/answer-question",
    class: "interactive",
    tasksPerMinute: 16,
    workers: 3,
    model: "gemini-2.5-flash",
    typicalSeconds: 1.6,
    inputTokens: 3100,
    outputTokens: 140,
    subject: "question",
  },
  {
    name: "invoices/extract-fields",
    class: "operational",
    tasksPerMinute: 6,
    workers: 2,
    model: "gpt-5-mini",
    typicalSeconds: 7,
    inputTokens: 4800,
    outputTokens: 610,
    garbledShare: 0.22,
    subject: "invoice",
  },
  {
    name: "calls/summarise",
    class: "operational",
    tasksPerMinute: 3,
    workers: 2,
    model: "claude-sonnet-4-5",
    typicalSeconds: 14,
    inputTokens: 14_000,
    outputTokens: 700,
    oversizedShare: 0.025,
    subject: "call",
  },
  CATALOGUE,
  {
    name: "evals/grade-prompt",
    class: "experimental",
    tasksPerMinute: 2,
    workers: 1,
    model: "gpt-5",
    typicalSeconds: 18,
    inputTokens: 5200,
    outputTokens: 1100,
    subject: "sample",
  },
];

export const RETRY_LIMIT = 2;
export const RETRY_DELAY_SECONDS = 3;
export const DEAD_LETTER_QUEUE = "dead-letters";

/** The recurring incident: a catalogue import sends far more than the provider will take. */
const IMPORT = { everySeconds: 30 * MINUTE, forSeconds: 5 * MINUTE, tasksPerSecond: 2.6 };
/** The demo opens this far into an import, so that there is something to act on. */
const OPENS_AT_SECONDS = 150;

export interface Payload {
  reference: string;
  inputTokens: number;
  callback: { url: string; apiKey: string };
}

/** The payloads that reach `queue` in one second, counted from the demo's start (earlier is negative). */
export function arrivals(queue: DemoQueue, second: number): Payload[] {
  const { everySeconds, forSeconds, tasksPerSecond } = IMPORT;
  const phase = (((second + OPENS_AT_SECONDS) % everySeconds) + everySeconds) % everySeconds;
  const flood = queue === CATALOGUE && phase < forSeconds ? tasksPerSecond : 0;
  const swell = 1 + 0.3 * Math.sin(second / (11 * MINUTE));
  const expected = flood + (swell * queue.tasksPerMinute) / MINUTE;
  const count = Math.floor(expected + Math.random());
  return Array.from({ length: count }, () => payloadFor(queue));
}

function payloadFor({ subject, inputTokens, oversizedShare = 0 }: DemoQueue): Payload {
  const isOversized = Math.random() < oversizedShare;
  return {
    reference: `${subject}-${10_000 + Math.floor(Math.random() * 90_000)}`,
    inputTokens: Math.round(isOversized ? around(260_000, 0.08) : around(inputTokens, 0.4)),
    callback: { url: `https://shop.example/hooks/${subject}`, apiKey: "not-a-real-key" },
  };
}

/** A log-normal draw: most near `typical`, with the long tail that sizes and latencies have. */
export function around(typical: number, spread: number): number {
  const normal =
    Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());
  return typical * Math.exp(spread * normal);
}
