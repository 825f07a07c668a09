import { query } from "@/lib/auth/operation";
import { byId } from "@/lib/core/fields.contract";
import { Problem } from "@/lib/core/problem";
import type { Db } from "@/lib/db/client";
import { replay, type Replay, skipReason } from "./dead-letter.contract";

export const getReplay = query({
  permission: "read",
  input: byId,
  output: replay,
  run: ({ db }, { id }) => readReplay(db, id),
});

export async function readReplay(db: Db, id: string): Promise<Replay> {
  const found = await db.replay.findUnique({ where: { id }, include: { members: true } });
  if (!found) {
    throw Problem.about(404, "id", "is not a replay");
  }
  const { members, ...about } = found;
  const skipped = members.flatMap(({ taskId, skipped }) =>
    skipped === null ? [] : { taskId, because: skipReason.parse(skipped) },
  );
  const unfinished = await db.deadLetter.count({ where: { replayId: id } });
  const state = unfinished > 0 ? "running" : "done";
  return { ...about, state, replayed: members.length - skipped.length, unfinished, skipped };
}
