import { randomUUID } from "node:crypto";

/** Three faults, each of whose messages is different every time. */
export const FAULTS = {
  rateLimit: (index) => ({
    status: 429,
    message: `429 Rate limit reached for gpt-4o in organization org-${randomUUID().slice(0, 8)}: Limit 30000, Used ${29_000 + index}. Please try again in ${(index / 7).toFixed(3)}s.`,
  }),
  invalid: (index) => ({
    status: 400,
    message: `400 Invalid schema for product ${350 + index} (request ${randomUUID()})`,
  }),
  outage: (index) => ({
    message: `connect ECONNREFUSED 10.0.${index}.7:5432 at ${new Date(index * 1e9).toISOString()}`,
  }),
};
