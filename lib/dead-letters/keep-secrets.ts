import { findNodeAtLocation, type JSONPath, parseTree, visit } from "jsonc-parser";
import { Problem } from "@/lib/core/problem";
import { MASK } from "@/lib/tasks/mask-secrets";

const MASKED = JSON.parse(MASK) as string;

/** `edited`, with each value that is still masked as it is in `original`. Both are JSON text, and stay so. */
export function keepSecrets(edited: string, original: string): string {
  const masks: { path: JSONPath; from: number; to: number }[] = [];
  visit(edited, {
    onLiteralValue(value, from, length, _line, _column, path) {
      if (value === MASKED) {
        masks.push({ path: path(), from, to: from + length });
      }
    },
  });
  if (masks.length === 0) {
    return edited;
  }

  const [before, after] = [parseTree(original), parseTree(edited)];
  const sizeAt = (tree: typeof before, path: JSONPath) =>
    tree && findNodeAtLocation(tree, path)?.children?.length;
  let end = 0;
  let whole = "";
  for (const { path, from, to } of masks) {
    const real = before && findNodeAtLocation(before, path);
    // In a list that has grown or shrunk, the same place may be another item's.
    const hasShifted = path.some(
      (step, depth) =>
        typeof step === "number" &&
        sizeAt(before, path.slice(0, depth)) !== sizeAt(after, path.slice(0, depth)),
    );
    if (!real || hasShifted) {
      throw Problem.about(
        400,
        ["payload", ...path].join(".").slice(0, 200),
        "is masked, and is not in the same place as in the original. Put it back, or give its real value",
      );
    }
    whole += edited.slice(end, from) + original.slice(real.offset, real.offset + real.length);
    end = to;
  }
  return whole + edited.slice(end);
}
