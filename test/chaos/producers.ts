import { randomUUID } from "node:crypto";
import { connect } from "spillway/sdk";
import { startBoss } from "../databases";
import { guarded, plain } from "./tasks.js";
import { until } from "./until";

export const WAYS_IN = ["sdk", "sdk", "http", "http", "plain"];

/** Returns what sends a task, again and again until it has been accepted, and gives its id. */
export async function startProducers(system, defer) {
  const sdk = await connect({ url: system.bouncer.url, onError: () => undefined });
  defer(() => sdk.stop());
  const boss = await startBoss(system.url);
  defer(() => boss.stop({ graceful: false }));
  await boss.createQueue(plain.queue, plain.options);

  let turn = 0;
  const ways = {
    sdk: async (name, key) => (await sdk.send(guarded, { name }, { key })).id,
    async http(name, key) {
      const task = { queue: guarded.queue, payload: { name }, key };
      return (await system.ask(system.replicas[turn++ % 2], "POST", "/tasks", task)).body?.id;
    },
    plain: (name, id) => boss.send(plain.queue, { name }, { id }).then(() => id),
  };
  return ({ name, wayIn }) => {
    const key = randomUUID();
    return until(`task ${name} is accepted`, () => ways[wayIn](name, key));
  };
}
