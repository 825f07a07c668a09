import { createScanner } from "jsonc-parser";
import { HIDDEN, maskCredentials } from "@/lib/core/mask-credentials";

export const MASK = JSON.stringify(HIDDEN);

const SECRET_ANYWHERE =
  /passw(or)?d|passphrase|secret(?!ar)|credential|authori[sz]ation|cookie|(api|access|private|signing|encryption|license)key|connectionstring|databaseurl/;
/** Only as the last word, so that `max_tokens` and `token_count` stay readable. */
const SECRET_AS_LAST_WORD =
  /token$|(^| )((access|refresh|auth|api|session|id|bearer) ?tokens|jwt|pwd|pass|auth|bearer|dsn|signature|otp|pin|cvv|ssn)$/;
const NESTING: Record<string, number> = { "{": 1, "[": 1, "}": -1, "]": -1 };

export function looksSecret(key: string): boolean {
  const words = key
    .slice(0, 200)
    .replace(/([a-z0-9])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, " ")
    .trim();
  return SECRET_ANYWHERE.test(words.replaceAll(" ", "")) || SECRET_AS_LAST_WORD.test(words);
}

/**
 * Hides the value of every secret-looking key in JSON text, and the credentials in its other strings.
 * Working on the text leaves numbers untouched, and works on a cut-off one. What lies past `length`
 * is left out, and serves only to recognise a credential that the cut would split.
 */
export function maskSecrets(json: string, length = json.length): string {
  const scanner = createScanner(json, true);
  /** The first character of the next token, or nothing at the end. */
  function next() {
    scanner.scan();
    return json.charAt(scanner.getTokenOffset());
  }
  function skipValue(first: string) {
    for (let depth = NESTING[first] ?? 0, token = first; depth > 0 && token !== "";) {
      token = next();
      depth += NESTING[token] ?? 0;
    }
  }

  let masked = "";
  let end = 0;
  function replace(from: number, text: string) {
    masked += json.slice(end, from) + text;
    end = scanner.getPosition();
  }

  let lastString = "";
  /** Headers and environments are often lists of `{ "name": "API_KEY", "value": "…" }`. */
  let isSecretPair = false;
  let isPairName = false;
  for (let token = next(); token !== "" && scanner.getTokenOffset() < length; token = next()) {
    if (token === '"') {
      lastString = scanner.getTokenValue();
      isSecretPair ||= isPairName && looksSecret(lastString);
      const shown = maskCredentials(lastString);
      if (shown !== lastString) {
        const from = scanner.getTokenOffset();
        const room = scanner.getPosition() > length ? length - from : Infinity;
        replace(from, JSON.stringify(shown).slice(0, room));
      }
    } else if (
      token === ":" &&
      (looksSecret(lastString) || (isSecretPair && /^value$/i.test(lastString)))
    ) {
      const first = next();
      const from = scanner.getTokenOffset();
      skipValue(first);
      replace(from, MASK);
    }
    isPairName = token === ":" && /^(?:name|key)$/i.test(lastString);
    isSecretPair &&= token !== "}";
  }
  return masked + json.slice(end, length);
}
