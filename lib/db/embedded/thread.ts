/** The embedded database runs in this thread of its own, so that a query never blocks a page. */
import { once } from "node:events";
import { parentPort, workerData } from "node:worker_threads";
import { PGlite } from "@electric-sql/pglite";
import { socketServer } from "./socket-server";

const { dataFolder, socketPath } = workerData as { dataFolder: string; socketPath: string };
if (!parentPort) {
  throw new Error("This file is the entry of a worker thread.");
}

const database = await PGlite.create(dataFolder);
await database.exec("SET TimeZone = 'UTC'");
const server = socketServer(database).listen(socketPath);
await once(server, "listening");
parentPort.postMessage("ready");

await once(parentPort, "message");
server.close();
await database.close();
parentPort.postMessage("closed");
