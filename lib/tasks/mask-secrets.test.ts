import fc from "fast-check";
import { expect, it } from "vitest";
import { looksSecret, MASK, maskSecrets } from "./mask-secrets";

const pretty = (value) => JSON.stringify(value, null, 4);

it.each([
  "password",
  "db_passwd",
  "apiKey",
  "OPENAI_API_KEY",
  "x-api-key",
  "Authorization",
  "Set-Cookie",
  "client_secret",
  "token",
  "accessToken",
  "refresh_tokens",
  "JWTToken",
  "GITHUBTOKEN",
  "private_key",
  "DATABASE_URL",
  "card.cvv",
])("takes %s for a secret", (key) => {
  expect(looksSecret(key)).toBe(true);
});

it.each([
  "max_tokens",
  "inputTokens",
  "paid_tokens",
  "token_count",
  "tokenizer",
  "author",
  "secretary",
  "passenger",
  "shipping",
  "singletonKey",
  "名前",
  "",
])("leaves %j readable", (key) => {
  expect(looksSecret(key)).toBe(false);
});

it("leaves numbers as they are written", () => {
  const text = '{\n    "order": 1970670598291982290,\n    "score": 0.2345678901234568\n}';
  expect(maskSecrets(text)).toBe(text);
});

it("masks credentials under ordinary keys, in lists, in names and behind escapes", () => {
  const key = `sk-proj-${"aB3".repeat(16)}`;
  const payloadOf = (key) => ({ note: `Use:\n${key}\n"as is"`, list: [key, 1], [key]: true });
  const text = pretty(payloadOf(key));
  expect(maskSecrets(text)).toBe(pretty(payloadOf("sk-••••••••")));
  for (let length = 0; length < text.length; length++) {
    expect(maskSecrets(text, length)).not.toContain("aB3");
  }
});

it("masks the value of a pair whose name looks secret", () => {
  const envOf = (value) => [
    { name: "DB_PASSWORD", value },
    { name: "DB_USER", value: "ada" },
  ];
  expect(maskSecrets(pretty(envOf("hunter")))).toBe(pretty(envOf("••••••••")));
});

const SECRET = "§";
const { value: payloads } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(null, 1, "}", "a,", '"password": "quoted"', "line\nbreak"),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.record(
      {
        note: tie("value"),
        'odd "key": ': tie("value"),
        password: fc.oneof(
          fc.constant(SECRET),
          tie("value").map((inner) => ({ inner, last: [SECRET] })),
        ),
        after: tie("value"),
      },
      { requiredKeys: [] },
    ),
  ),
}));

it("hides the whole value of a secret key at any depth, and changes nothing else", () => {
  fc.assert(
    fc.property(payloads, (payload) => {
      const hide = (key, value) => (key === "password" ? JSON.parse(MASK) : value);
      expect(maskSecrets(pretty(payload))).toBe(JSON.stringify(payload, hide, 4));
    }),
  );
});

it("shows no secret wherever the text is cut off", () => {
  fc.assert(
    fc.property(payloads, fc.nat(), (payload, cut) => {
      const text = pretty(payload);
      expect(maskSecrets(text.slice(0, cut % text.length))).not.toContain(SECRET);
    }),
  );
});
