import { randomUUID } from "node:crypto";

/**
 * JSON that passes through as text, so that a long number is never rounded to a float. Until
 * `JSON.rawJSON` is in every Node that we support, a stand-in takes its place while the value around
 * it is serialised. The stand-in's key is a secret, so that users' data cannot pose as one.
 */
const holder = globalThis as { spillwayJsonKey?: string };
const KEY = (holder.spillwayJsonKey ??= randomUUID());
const STAND_IN = new RegExp(`\\{"${KEY}":"([^"]*)"\\}`, "g");

export function jsonText(text: string): object {
  return { [KEY]: Buffer.from(text).toString("base64") };
}

/** Puts the text of each `jsonText` in its place in serialised JSON. */
export function spliceJsonText(serialised: string): string {
  return serialised.replace(STAND_IN, (_, text: string) => Buffer.from(text, "base64").toString());
}

export function toJson(value: unknown): string {
  return (JSON.stringify(value) as string | undefined) ?? "null";
}

/** PostgreSQL's jsonb holds neither NUL nor half of a surrogate pair, which `toJson` escapes. */
export function isStorable(serialised: string): boolean {
  return !/\\u(0000|d[89a-f])/.test(serialised.replaceAll("\\\\", ""));
}
