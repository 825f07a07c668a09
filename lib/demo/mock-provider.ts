import { once, setMaxListeners } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { ProviderModel } from "./provider-model";

const call = z.object({ model: z.string(), inputTokens: z.int().min(0) });

/** A stand-in AI provider on a loopback port, with latency, token usage and rate limits. */
export async function startMockProvider() {
  const provider = new ProviderModel();
  const closing = new AbortController();

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const { model, inputTokens } = call.parse(await json(request));
    const { status, seconds, body } = provider.answer(model, inputTokens, Date.now() / 1000);
    // At shutdown it answers at once, so that workers finish what they hold.
    await sleep(seconds * 1000, undefined, { signal: closing.signal }).catch(() => undefined);
    response.writeHead(status, {
      "Content-Type": "application/json",
      ...(status === 429 && { "Retry-After": "1" }),
    });
    response.end(JSON.stringify(body));
  }

  const server = createServer((request, response) => {
    answer(request, response).catch(() => response.writeHead(400).end());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  setMaxListeners(0, closing.signal);

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    hurry: () => closing.abort(),
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  };
}
