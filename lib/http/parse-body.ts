import { visit } from "jsonc-parser";
import { jsonText } from "@/lib/core/json-text";
import { Problem } from "@/lib/core/problem";

/** Users' own JSON. It passes through as text, so that long numbers stay whole. */
const KEPT_AS_TEXT = /^(output|(tasks\.\d+\.)?payload)$/;
const MOST_DEPTH = 100;
/** PostgreSQL writes a number out in full, so that 1e99999 takes 100 kB. */
const HUGE_EXPONENT = /e[+-]?0*[1-9]\d{3}/i;
const MOST_NUMBER_CHARACTERS = 1000;

export function parseBody(bytes: Uint8Array): object {
  let text: string;
  let body: unknown;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
    body = JSON.parse(text);
  } catch (error) {
    throw Problem.about(400, "body", `must be JSON, in UTF-8: ${(error as Error).message}`);
  }
  if (typeof body !== "object" || body === null || Array.isArray(body)) {
    throw Problem.about(400, "body", "must be a JSON object");
  }

  let end = 0;
  let rebuilt = "";
  for (const span of findKeptSpans(text)) {
    rebuilt +=
      text.slice(end, span.from) + JSON.stringify(jsonText(text.slice(span.from, span.to)));
    end = span.to;
  }
  return end === 0 ? body : (JSON.parse(rebuilt + text.slice(end)) as object);
}

function findKeptSpans(text: string) {
  const spans: { from: number; to: number }[] = [];
  let depth = 0;
  let kept: { field: string; depth: number; from?: number } | undefined;

  function begin(offset: number) {
    if (kept) {
      kept.from ??= offset;
    }
    if (++depth > MOST_DEPTH) {
      throw Problem.about(400, kept?.field ?? "body", `must nest at most ${MOST_DEPTH} deep`);
    }
  }
  function end(offset: number, length: number) {
    if (--depth === kept?.depth) {
      spans.push({ from: kept.from ?? offset, to: offset + length });
      kept = undefined;
    }
  }
  function check(value: unknown, offset: number, length: number) {
    const fault = kept && faultOf(value, text.slice(offset, offset + length));
    if (kept && fault) {
      throw Problem.about(400, kept.field, fault);
    }
  }

  visit(text, {
    onObjectBegin: begin,
    onArrayBegin: begin,
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty(name, offset, length, _line, _column, path) {
      check(name, offset, length);
      if (!kept && KEPT_AS_TEXT.test(name)) {
        const field = [...path(), name].join(".");
        kept = KEPT_AS_TEXT.test(field) ? { field, depth } : undefined;
      }
    },
    onLiteralValue(value, offset, length) {
      check(value, offset, length);
      depth += 1;
      end(offset, length);
    },
  });
  return spans;
}

function faultOf(value: unknown, written: string): string | undefined {
  if (typeof value === "string" && (value.includes("\0") || !value.isWellFormed())) {
    return "has a character that PostgreSQL cannot store";
  }
  const isNumber = typeof value === "number";
  return isNumber && (written.length > MOST_NUMBER_CHARACTERS || HUGE_EXPONENT.test(written))
    ? `has a number of more than ${MOST_NUMBER_CHARACTERS} digits`
    : undefined;
}
