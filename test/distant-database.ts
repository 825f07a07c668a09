import { once } from "node:events";
import { connect, createServer } from "node:net";

/**
 * A proxy on loopback that adds `milliseconds` to every round trip to the database at `databaseUrl`,
 * half each way. It delays and does not throttle. Connect to its `url`, and `close` it afterwards.
 */
export async function distantDatabase(databaseUrl, milliseconds = 25) {
  const address = new URL(databaseUrl);
  const target = { host: address.hostname, port: Number(address.port || 5432), noDelay: true };
  const sockets = new Set();

  // Timers of one length fire in the order in which they were set, so the bytes keep theirs.
  function forward(from, to, delay) {
    sockets.add(from);
    from.on("data", (chunk) => setTimeout(() => to.write(chunk), delay));
    from.on("error", () => undefined);
    from.on("close", () => {
      sockets.delete(from);
      setTimeout(() => to.end(), delay);
    });
  }

  const server = createServer({ noDelay: true }, (client) => {
    const database = connect(target);
    forward(client, database, Math.floor(milliseconds / 2));
    forward(database, client, Math.ceil(milliseconds / 2));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  address.host = `127.0.0.1:${server.address().port}`;

  return {
    url: address.href,
    async close() {
      sockets.forEach((socket) => socket.destroy());
      await once(server.close(), "close");
    },
  };
}
