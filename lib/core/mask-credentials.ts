import { CREDENTIAL_SHAPES } from "./credential-shapes";

export const HIDDEN = "••••••••";

/** Most strings of an answer are ids and short words, which no shape fits. */
const PLAIN = /^(?:[\w-]{0,14}|[\da-f-]{36})$/;

export interface Span {
  from: number;
  to: number;
}

/** Where `text` holds credentials of well-known shapes, in order and without overlaps. */
export function findCredentials(text: string): Span[] {
  if (PLAIN.test(text)) {
    return [];
  }
  const found: Span[] = [];
  for (const { pattern, holds } of CREDENTIAL_SHAPES) {
    pattern.lastIndex = 0;
    for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
      const secret = match.groups?.secret ?? "";
      if (holds?.(secret, match) ?? true) {
        found.push({ from: pattern.lastIndex - secret.length, to: pattern.lastIndex });
      }
    }
  }

  const merged: Span[] = [];
  for (const span of found.sort((one, other) => one.from - other.from)) {
    const last = merged.at(-1);
    if (last && span.from <= last.to) {
      last.to = Math.max(last.to, span.to);
    } else {
      merged.push(span);
    }
  }
  return merged;
}

/** A key's prefix stays, so that a reader can tell whose key it was. */
export function maskCredentials(text: string, mask = HIDDEN): string {
  let masked = "";
  let end = 0;
  for (const { from, to } of findCredentials(text)) {
    masked += text.slice(end, from) + mask;
    end = to;
  }
  // A pattern's bound can end a secret in the middle of a character.
  return end === 0 ? text : (masked + text.slice(end)).toWellFormed();
}

/** A copy of `value` with every string in its lists and plain objects masked. */
export function maskStrings<Value>(value: Value, mask = (text: string) => maskCredentials(text)) {
  function visit(part: unknown): unknown {
    if (typeof part === "string") {
      return mask(part);
    }
    if (Array.isArray(part)) {
      return part.map(visit);
    }
    if (!isPlainObject(part)) {
      return part;
    }
    const copy = { ...part };
    for (const key in copy) {
      copy[key] = visit(copy[key]);
    }
    return copy;
  }
  return visit(value) as Value;
}

function isPlainObject(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) {
    return false;
  }
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}
