import { z } from "zod";
import { query } from "@/lib/auth/operation";
import { id, listOf, moment } from "@/lib/core/fields.contract";
import { pageOf, readCursor } from "@/lib/core/page";
import { empty, sql } from "@/lib/db/sql";
import { deadLetter, deadLetterFilter } from "./dead-letter.contract";
import { DEAD_LETTERS, matchDeadLetters } from "./match-dead-letters";
import { readDeadLetters } from "./read-dead-letters";

export const listDeadLetters = query({
  permission: "read",
  input: deadLetterFilter,
  output: listOf(deadLetter),
  async run({ db, actor }, { after, limit, ...search }) {
    const { queues, matches } = await matchDeadLetters(db, actor, search);
    const last = readCursor(after, z.tuple([moment, id]));
    const page = await db.$queryRaw<{ id: string }[]>`
      SELECT id FROM unnest(${queues}::text[]) name, LATERAL (
        SELECT task.id, task.at FROM ${DEAD_LETTERS}
        WHERE task.queue = name AND ${matches}
          ${last ? sql`AND (task.at, task.id) < (${last[0]}, ${last[1]}::uuid)` : empty}
        ORDER BY task.at DESC, task.id DESC LIMIT ${limit + 1}
      ) newest
      ORDER BY at DESC, id DESC LIMIT ${limit + 1}`;
    const letters = await readDeadLetters(
      db,
      actor,
      page.map(({ id }) => id),
    );
    return pageOf(letters, limit, ({ diedAt, taskId }) => [diedAt.toISOString(), taskId]);
  },
});
