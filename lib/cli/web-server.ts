import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { settings } from "@/lib/core/settings";
import { SetupError } from "@/lib/core/setup-error";
import { CLIENT_ADDRESS_HEADER } from "@/lib/http/request-headers";

const stillStarting: RequestListener = (_request, response) => {
  response.writeHead(503, { "Content-Type": "text/plain", "Retry-After": "2", Refresh: "2" });
  response.end("Spillway is starting.\n");
};

/** Takes the port at once, so that a clash stops the start before it has changed anything. */
export async function listen(host: string, wantedPort: number) {
  let handle = stillStarting;
  const server = createServer((request, response) => handle(request, response));
  await once(server.listen(wantedPort, host), "listening").catch((error: unknown) => {
    const cause = (error as Error).message;
    throw new SetupError(`Could not listen: ${cause}. Choose another --port or --host.`);
  });
  const { port } = server.address() as AddressInfo;

  return {
    url: `http://${host.includes(":") ? `[${host}]` : host}:${port}`,

    /** Loads Next from the build in `root`, with the environment's settings. Returns what opens it. */
    async loadConsole(root: string) {
      const { default: next } = await import("next");
      const app = next({ dir: root, hostname: host, port, httpServer: server });
      await app.prepare();
      const handleInNext = app.getRequestHandler();
      const behindProxy = settings().SPILLWAY_BEHIND_PROXY;
      return () => {
        handle = (request, response) => {
          request.headers[CLIENT_ADDRESS_HEADER] = clientAddress(request, behindProxy);
          void handleInNext(request, response);
        };
      };
    },

    /** Gives requests under way two seconds to finish. */
    async close() {
      const impatience = setTimeout(() => server.closeAllConnections(), 2000);
      await once(server.close(), "close");
      clearTimeout(impatience);
    },
  };
}

/** A proxy appends the address it saw. Anything before that is the client's own claim. */
function clientAddress(request: IncomingMessage, behindProxy: boolean) {
  const forwarded = request.headersDistinct["x-forwarded-for"]?.join().split(",").at(-1)?.trim();
  return (behindProxy && forwarded) || request.socket.remoteAddress;
}
