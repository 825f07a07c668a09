import { expect, it, vi } from "vitest";
import { createLog } from "./log";

function linesOf(write) {
  const lines = [];
  write(createLog({ write: (line) => lines.push(JSON.parse(line)) }));
  return lines;
}

it.each([
  ["postgres://app:p@ss:w0rd@db:5432/queue", "postgres://app:…@db:5432/queue"],
  ["postgres://db/queue?password=hunter2&ssl=1", "postgres://db/queue?password=…&ssl=1"],
  ['sent "Bearer abcdefghijklmnopqrstuvwxyz"', 'sent "Bearer …"'],
  ["spw_abcdefghijklmnopqrstuvwxyz is revoked", "spw_… is revoked"],
  ["GET /ops/status/abcdefghijklmnop-_qrstuvwxyz", "GET /ops/status/…"],
  ["http://db:5432/queue for ada@example.com\n", "http://db:5432/queue for ada@example.com\n"],
])("logs %j as %j", (given, logged) => {
  const [line] = linesOf((log) => log.error({ err: new Error(given) }, given));
  expect(line).toMatchObject({
    level: 50,
    severity: "error",
    msg: logged,
    err: { message: logged },
  });
  expect(line.err.stack).toContain(logged);
});

it("keeps an error's cause and code, and none of the values that it carries", () => {
  const err = Object.assign(new Error("Refused", { cause: new Error("null in a column") }), {
    code: "23502",
    detail: "Failing row contains (a private payload)",
  });
  const [line] = linesOf((log) => log.error({ err }, "failed"));
  expect(line.err).toEqual({
    type: "Error",
    message: "Refused: null in a column",
    code: "23502",
    stack: expect.stringContaining("log.test.ts"),
  });
});

it.each([
  ["", ["info", "warn"]],
  ["debug", ["debug", "info", "warn"]],
  ["warn", ["warn"]],
])("with the level %j writes %j", (level, written) => {
  vi.stubEnv("SPILLWAY_LOG_LEVEL", level);
  const lines = linesOf((log) => ["debug", "info", "warn"].forEach((name) => log[name]("hello")));
  expect(lines.map(({ severity }) => severity)).toEqual(written);
});
