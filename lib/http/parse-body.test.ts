import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { makeStorable, toJson } from "@/lib/core/json-text";
import { parseBody } from "./parse-body";

const parse = (text) => parseBody(Buffer.from(text));

describe("a request's body", () => {
  it.each([
    '{ "n": 1970670598291982290, "f": 0.2345678901234568123 }',
    "[1.0, 1e400]",
    '"\\ud83d\\ude00 \\\\u0000"',
    '{"payload": {"output": 1.10}}',
    "null",
    "-0",
  ])("keeps the payload %s as it was written", (payload) => {
    const body = parse(`{"a": 1, "tasks": [{"payload": ${payload}, "b": 2}], "output":${payload}}`);
    expect([body.a, body.tasks[0].b]).toEqual([1, 2]);
    expect([toJson(body.tasks[0].payload), toJson(body.output)]).toEqual([payload, payload]);
  });

  it("means what JSON.parse says it means", () => {
    fc.assert(
      fc.property(
        fc.jsonValue({ maxDepth: 5 }),
        fc.jsonValue({ maxDepth: 5 }),
        (payload, other) => {
          const text = makeStorable(JSON.stringify({ other, payload, after: other }, null, 1));
          expect(JSON.parse(toJson(parse(text)))).toEqual(JSON.parse(text));
        },
      ),
    );
  });

  it("takes a field named output inside a provider's response for any other", () => {
    expect(parse('{"response": {"output": ["\\u0000"]}}')).toEqual({
      response: { output: ["\0"] },
    });
  });

  it("may start with a byte order mark", () => {
    expect(toJson(parse('\uFEFF{"payload": [1]}').payload)).toBe("[1]");
  });

  it.each([
    ['{"payload": "\\u0000"}', "payload: has a character"],
    ['{"tasks": [{}, {"payload": {"\\ud800": 1}}]}', "tasks.1.payload: has a character"],
    ['{"payload": [1e99999]}', "payload: has a number"],
    [`{"payload": ${"[".repeat(200_000)}${"]".repeat(200_000)}}`, "must nest at most 100 deep"],
    ['{"payload": 1,}', "body: must be JSON"],
    ["[]", "body: must be a JSON object"],
  ])("is refused by name when it cannot be stored (%#)", (text, message) => {
    expect(() => parse(text)).toThrow(message);
  });
});
