export const MASK = '"••••••••"';

const SECRET_ANYWHERE =
  /passw(or)?d|passphrase|secret(?!ar)|credential|authori[sz]ation|cookie|(api|access|private|signing|encryption|license)key|connectionstring|databaseurl/;
/** Only as the last word, so that `max_tokens` and `token_count` stay readable. */
const SECRET_AS_LAST_WORD =
  /token$|(^| )((access|refresh|auth|api|session|id|bearer) ?tokens|jwt|pwd|pass|auth|bearer|dsn|signature|otp|pin|cvv|ssn)$/;
const MEMBER = /^( *)"((?:[^"\\]|\\.){0,2000})": (.*)$/s;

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
 * Hides the value of every secret-looking key in JSON text that has one member to a line, as
 * `jsonb_pretty` writes it. Working on the text leaves numbers untouched, and works on a cut-off one.
 */
export function maskSecrets(prettyJson: string): string {
  const kept: string[] = [];
  let closingIndent: string | null = null;

  for (const line of prettyJson.split("\n")) {
    if (closingIndent !== null) {
      if (line.startsWith(`${closingIndent}}`) || line.startsWith(`${closingIndent}]`)) {
        kept.push(`${kept.pop()}${commaOf(line)}`);
        closingIndent = null;
      }
      continue;
    }
    const [, indent = "", key, value = ""] = MEMBER.exec(line) ?? [];
    if (key === undefined || !looksSecret(key)) {
      kept.push(line);
      continue;
    }
    kept.push(`${indent}"${key}": ${MASK}${commaOf(value)}`);
    closingIndent = value === "{" || value === "[" ? indent : null;
  }
  return kept.join("\n");
}

function commaOf(line: string): string {
  return line.endsWith(",") ? "," : "";
}
