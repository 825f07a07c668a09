import { query } from "@/lib/auth/operation";
import { Problem } from "@/lib/core/problem";
import { readJobText } from "@/lib/engine/read-job";
import { maskSecrets } from "./mask-secrets";
import { requireTask } from "./require-task";
import { payloadRequest, taskPayload } from "./task.contract";

/** Characters. The first is what a page can show without a pause. */
const PREVIEW_LENGTH = 50_000;
const FULL_LENGTH = 32_000_000;

export const getPayload = query({
  permission: "readPayloads",
  input: payloadRequest,
  output: taskPayload,
  async run({ db }, { id, full }) {
    const maxLength = full ? FULL_LENGTH : PREVIEW_LENGTH;
    const found = await readJobText(db, await requireTask(db, id), maxLength + 1);
    if (!found) {
      throw new Problem(410, "pg-boss no longer holds this task, so its payload is gone.");
    }
    const shown = (text: string | null) =>
      text === null
        ? null
        : {
            text: maskSecrets(text.slice(0, maxLength).toWellFormed()),
            truncated: text.length > maxLength,
          };
    return { source: found.source, payload: shown(found.payload), output: shown(found.output) };
  },
});
