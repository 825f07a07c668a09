import { type JSONPath, type Node, parseTree, visit } from "jsonc-parser";
import { findCredentials, HIDDEN } from "@/lib/core/mask-credentials";
import { Problem } from "@/lib/core/problem";
import { maskSecrets } from "@/lib/tasks/mask-secrets";
import { nameOf, pairItems, pairMembers, type Part, PartReader } from "./payload-parts";

/** A mask in JSON text, where any of its characters may be escaped. */
const WRITTEN_MASK = /(?:•|\\u2022){8}/;
/** Matching masks to secrets builds three trees, at some hundreds of bytes for each value. */
const MOST_VALUES = 100_000;

/**
 * `edited`, with what is still masked as it is in `original`. Both are JSON text, and stay so. Where it
 * is not certain whose secret a mask stands for, it refuses: a guess could send one to the wrong party.
 */
export function keepSecrets(edited: string, original: string): string {
  if (!WRITTEN_MASK.test(edited)) {
    return edited;
  }
  [edited, original].forEach(requireFewValues);
  const reader = new PartReader();
  const after = reader.read(edited);
  if (!after.hasMask) {
    return edited;
  }
  const before = reader.read(maskSecrets(original));
  const shownLooks = new Set(allParts(before).map(({ look }) => look));

  /** `shown` is what the operator saw of `real`. */
  function restore(part: Part, shown: Part | undefined, real: Node | undefined, path: JSONPath) {
    if (!part.hasMask) {
      return textOf(part.node, edited);
    }
    if (real && part.look === shown?.look) {
      return textOf(real, original);
    }
    const hasMovedHere = shownLooks.has(part.look);
    if (!shown || !real || hasMovedHere || part.node.type !== shown.node.type) {
      throw uncertain(path);
    }
    return part.node.type === "string"
      ? JSON.stringify(restoreInText(part.node.value as string, real, path))
      : restoreChildren(part, shown, real, path);
  }

  function restoreChildren(part: Part, shown: Part, real: Node, path: JSONPath): string {
    const isList = part.node.type === "array";
    const places = (isList ? pairItems : pairMembers)(part.children, shown.children);
    const children = part.children.map((child, index) => {
      const place = places[index] ?? -1;
      const [shownChild, realChild] = [shown.children[place], real.children?.[place]];
      if (isList) {
        return restore(child, shownChild, realChild, [...path, index]);
      }
      const childPath = [...path, nameOf(child)];
      return child.children
        .map((half, side) =>
          restore(half, shownChild?.children[side], realChild?.children?.[side], childPath),
        )
        .join(":");
    });
    return isList ? `[${children.join()}]` : `{${children.join()}}`;
  }

  const restored = restore(after, before, parseTree(original), []);
  // With a header's name changed, the page would show the value that the name was hiding.
  if (countMasks(maskSecrets(restored)) < countMasks(edited)) {
    throw uncertain([]);
  }
  return restored;
}

function countMasks(json: string): number {
  return json.split(HIDDEN).length - 1;
}

/** Only the words between two masks tell them apart, so those must be as they were. */
function restoreInText(edited: string, real: Node, path: JSONPath): string {
  const text = real.value as unknown;
  const spans = typeof text === "string" ? findCredentials(text) : [];
  const [first, last] = [spans[0], spans.at(-1)];
  if (typeof text !== "string" || !first || !last) {
    throw uncertain(path);
  }
  const pieces = edited.split(HIDDEN);
  const between = spans.slice(1).map(({ from }, index) => text.slice(spans[index]?.to, from));
  if (JSON.stringify(pieces.slice(1, -1)) !== JSON.stringify(between)) {
    throw uncertain(path);
  }

  const [start = "", end = ""] = [pieces[0], pieces.at(-1)];
  const restored = start + text.slice(first.from, last.to) + end;
  // With "Bearer " taken away, the page would show the token that was behind it.
  const shift = start.length - first.from;
  const hidden = new Map(
    findCredentials(restored).map(({ from, to }) => [from - shift, to - shift]),
  );
  if (!spans.every(({ from, to }) => hidden.get(from) === to)) {
    throw uncertain(path);
  }
  return restored;
}

function requireFewValues(json: string) {
  let values = 0;
  function count() {
    if (++values > MOST_VALUES) {
      const message = `has masked values, which cannot be kept in a payload of more than ${MOST_VALUES} values. Give the real ones`;
      throw Problem.about(400, "payload", message);
    }
  }
  visit(json, { onObjectBegin: count, onArrayBegin: count, onLiteralValue: count });
}

function allParts(part: Part): Part[] {
  return part.hasMask ? [part, ...part.children.flatMap(allParts)] : [];
}

function textOf({ offset, length }: Node, json: string): string {
  return json.slice(offset, offset + length);
}

function uncertain(path: JSONPath): Problem {
  return Problem.about(
    400,
    ["payload", ...path].join(".").slice(0, 200),
    "is masked, and has changed too much to tell which secret it stands for. Put it back as it was, or give the real value",
  );
}
