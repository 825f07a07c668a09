import { expect, onTestFinished } from "vitest";
import { connect } from "@/lib/sdk";
import { attachedWorld } from "./world";

/** An attached world with no queue yet, and the SDK connected to it as `spillway`. */
export async function sdkWorld(options = {}) {
  const world = await attachedWorld({ queues: {} });
  const errors = [];

  /** Its poll is too slow for a test to pass by it. */
  async function connectSdk(more = {}) {
    const spillway = await connect({
      url: world.url,
      consoleUrl: "https://console.example",
      stopOnSignals: false,
      pollSeconds: 600,
      onError: (error) => errors.push(error),
      ...more,
      pgBoss: { max: 5, supervise: false, schedule: false, ...more.pgBoss },
    });
    onTestFinished(() => spillway.stop({ graceSeconds: 0 }));
    return spillway;
  }

  async function stateOf(id) {
    await world.collect();
    return (await world.database.task.findUnique({ where: { id } }))?.state;
  }

  return Object.assign(world, {
    errors,
    connectSdk,
    spillway: await connectSdk(options),
    stateOf,
    async untilState(id, state) {
      await expect.poll(() => stateOf(id), { interval: 30 }).toBe(state);
      return world.task(id);
    },
  });
}

/** A promise with its `open` beside it, with which a test holds a handler where it wants it. */
export function gate() {
  let open;
  const opened = new Promise((resolve) => (open = resolve));
  return { opened, open };
}
