import fc from "fast-check";
import { expect, it } from "vitest";
import { Problem } from "@/lib/core/problem";
import { maskSecrets } from "@/lib/tasks/mask-secrets";
import { keepSecrets } from "./keep-secrets";

const HIDDEN = "••••••••";
const keyOf = (name) => `sk-proj-${name.repeat(40)}`;
const call = (name, more = {}) => ({ name, token: `token of ${name}`, ...more });
const [a, b, c] = ["a", "b", "c"].map((name) => call(name));

/** Corrects `original` to what `meant` looks like when it is masked. */
function correct(original, meant) {
  return JSON.parse(keepSecrets(maskSecrets(JSON.stringify(meant)), JSON.stringify(original)));
}

it("puts back a masked value at any depth, and leaves long numbers as they are", () => {
  const original =
    '{"auth": {"id": 12345678901234567890}, "calls": [{"token": "a"}, {"token": "b"}]}';
  const edited = `{"calls":[{"token":"new"},{"token":"${HIDDEN}"}],"n":98765432109876543210,"auth":"${"\\u2022".repeat(8)}"}`;
  expect(keepSecrets(edited, original)).toBe(
    '{"calls":[{"token":"new"},{"token": "b"}],"n":98765432109876543210,"auth":{"id": 12345678901234567890}}',
  );
});

it.each([
  ["items are swapped", [a, b], [b, a]],
  ["an item is inserted", [a, b], [{ name: "new" }, a, b]],
  ["an item is removed", [a, b, c], [a, c]],
  ["an item is duplicated", [a, b], [a, a, b]],
  ["one item is renamed", [a, b], [{ ...a, name: "x" }, b]],
  [
    "one item is given a value of another's",
    [call("a", { n: 1 }), call("b", { n: 2 })],
    [call("a", { n: 2 }), call("b", { n: 2 })],
  ],
  ["items are swapped and changed", [a, b], [call("b", { n: 1 }), call("a", { n: 2 })]],
  [
    "every item is changed in its place",
    [call("a", { n: 1 }), call("b", { n: 2 })],
    [call("a", { n: 3 }), call("b", { n: 4 })],
  ],
  ["a member is changed", { main: a, spare: b }, { main: { ...a, name: "x" }, spare: b }],
  ["an inner list is reordered", [{ id: 1, to: [a, b] }, c], [c, { id: 1, to: [b, a] }]],
  [
    "items that look alike are moved together",
    [keyOf("a"), keyOf("b")],
    [1, keyOf("a"), keyOf("b")],
  ],
  ["URLs are swapped", ["db://u:one@a", "db://u:two@b"], ["db://u:two@b", "db://u:one@a"]],
  [
    "text around a key is changed",
    { say: `Use ${keyOf("a")} nwo` },
    { say: `Do use ${keyOf("a")} now` },
  ],
  [
    "text around two keys is changed",
    `Try ${keyOf("a")} or ${keyOf("b")}`,
    `Use ${keyOf("a")} or ${keyOf("b")}!`,
  ],
  ["a key is a name", { [keyOf("a")]: 1 }, { [keyOf("a")]: 2 }],
])("gives each its own secret when %s", (_, original, meant) => {
  expect(correct(original, meant)).toEqual(meant);
});

it.each([
  ["a name is changed", { token: "a" }, { password: "a" }, "payload.password"],
  ["one of two alike is removed", [{ token: "a" }, { token: "b" }], [{ token: "b" }], "payload.0"],
  ["a new item has a mask", [a], [c, a], "payload.0"],
  ["an item is duplicated and changed", [a, b], [call("b", { n: 1 }), b], "payload.0"],
  ["an item is changed to read like another", [a, b], [{ ...a, name: "b" }, b], "payload.0"],
  [
    "all that told items apart is changed",
    [a, b],
    [
      { ...b, name: "y" },
      { ...a, name: "x" },
    ],
    "payload.0",
  ],
  [
    "items are swapped and renumbered",
    [call("a", { n: 1 }), call("b", { n: 2 })],
    [call("b", { n: 1 }), call("a", { n: 2 })],
    "payload.0",
  ],
  ["items change lists", { to: [a, c], cc: [b] }, { to: [b, c], cc: [a] }, "payload.to.0"],
  [
    "an item is removed, and the next one renumbered and renamed",
    [call("a", { n: 1 }), call("b", { n: 2 })],
    [{ ...b, name: "x", n: 1 }],
    "payload.0",
  ],
  [
    "members are swapped and changed",
    { main: a, spare: b },
    { main: { ...b, n: 1 }, spare: { ...a, n: 2 } },
    "payload.main",
  ],
  [
    "items change lists and are changed",
    { to: [a], cc: [b] },
    { to: [{ ...b, n: 1 }], cc: [{ ...a, n: 2 }] },
    "payload.to",
  ],
  ["members are swapped", { main: a, spare: b }, { main: b, spare: a }, "payload.main"],
  [
    "keys in a text are swapped",
    `a: ${keyOf("a")}, b: ${keyOf("b")}`,
    `b: ${keyOf("b")}, a: ${keyOf("a")}`,
    "payload",
  ],
  [
    "one of two keys in a text is removed",
    `${keyOf("a")} ${keyOf("b")}`,
    `${keyOf("b")}.`,
    "payload",
  ],
  [
    "a pair loses the name that hid its value",
    { name: "X-Api-Key", value: "a" },
    { name: "X-Note", value: HIDDEN },
    "payload",
  ],
  [
    "the secret would no longer be masked",
    { say: "Bearer abc123def456" },
    { say: `Read ${HIDDEN}` },
    "payload.say",
  ],
])("refuses when %s", (_, original, meant, field) => {
  expect(() => correct(original, meant)).toThrow(`${field}: is masked`);
});

it("never gives an item another's secret, however the list is rearranged and changed", () => {
  const items = fc.array(
    fc.record({ name: fc.constantFrom("a", "b", "c", "d"), size: fc.nat(2) }),
    { maxLength: 5 },
  );
  const original = ["a", "b", "c", "d"].map((name, size) => call(name, { size }));
  fc.assert(
    fc.property(items, (chosen) => {
      // One item that is given another's name in its own place is still itself.
      fc.pre(chosen.length !== 4 || new Set(chosen.map(({ name }) => name)).size === 4);
      const meant = chosen.map(({ name, size }) => call(name, { size }));
      let corrected = meant;
      try {
        corrected = correct(original, meant);
      } catch (error) {
        expect(error).toBeInstanceOf(Problem);
      }
      expect(corrected).toEqual(meant);
    }),
    { numRuns: 300 },
  );
});

it("passes on a payload of very many values, but builds none to look for a secret", () => {
  const withToken = (token) => `{"token":"${token}","items":[${"{},".repeat(200_000)}{}]}`;
  const [real, masked] = [withToken("real"), withToken(HIDDEN)];
  expect(keepSecrets(real, "{}") === real).toBe(true);
  expect(() => keepSecrets(masked, "{}")).toThrow("more than 100000 values");
  expect(() => keepSecrets(`{"token":"${HIDDEN}"}`, real)).toThrow("more than 100000 values");
});
