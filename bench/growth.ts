import { openLargeConsole, race } from "./console";

const ROUNDS = 21;

async function pagesOf({ read }) {
  const first = async (path) => (await read(`/api/v1${path}`)).items[0];
  const cause = await first("/dead-letters/causes");
  return {
    Overview: "/",
    "Overview, 7 days": "/?window=7d",
    Class: "/classes/operational",
    Queue: "/queues/queue-007",
    Tasks: "/tasks",
    "Tasks, ready": "/tasks?state=ready",
    Task: `/tasks/${(await first("/tasks?state=completed")).id}`,
    "Task, last in line": `/tasks/${(await first("/tasks?queue=queue-000")).id}`,
    "Dead letters": "/dead-letters",
    "Dead letters of a cause": `/dead-letters?cause=${cause.id}`,
    Cost: "/cost",
    "Cost, compared": "/cost/compare",
    Capacity: "/capacity?queue=queue-007",
    Limits: "/limits",
    Workers: "/workers",
    Schedules: "/schedules",
    Alerts: "/alerts",
    "Needs action": "/actions",
    Replays: "/replays",
    Timeline: "/timeline",
    Policy: "/policy",
  };
}

/** Each page's own requests, as a browser made them: those that every page makes are left out. */
async function requestsByPage(opened) {
  const everywhere = await opened.requestsOf("/audit", 3);
  const byPage = {};
  for (const [name, path] of Object.entries(await pagesOf(opened))) {
    const all = await opened.requestsOf(path, 3);
    byPage[name] = [...all].filter(([request]) => !everywhere.has(request));
  }
  return byPage;
}

/** How much slower each page's data is with ten times the jobs. No answer is a shared one. */
export async function growth(clusterUrl) {
  const sides = await Promise.all(
    ["1M", "10M"].map(async (size) => {
      const opened = await openLargeConsole(clusterUrl, size);
      return { ...opened, requests: await requestsByPage(opened) };
    }),
  );

  const table = {};
  for (const name of Object.keys(sides[0].requests)) {
    const [small, large] = await race(
      sides.map(
        (side) => () =>
          Promise.all(side.requests[name].map(([path, { body }]) => side.read(path, { body }))),
      ),
      ROUNDS,
    );
    table[name] = { "1M, ms": small, "10M, ms": large, ratio: Number((large / small).toFixed(2)) };
  }
  await Promise.all(sides.map((side) => side.close()));

  const worst = Math.max(...Object.values(table).map(({ ratio }) => ratio));
  return { table, targets: { [`no page is over 1.5 times slower: ${worst}`]: worst <= 1.5 } };
}
