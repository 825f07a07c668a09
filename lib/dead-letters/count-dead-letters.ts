import { query } from "@/lib/auth/operation";
import { queryOne, sql } from "@/lib/db/sql";
import { type DeadLetterCount, deadLetterCount, deadLetterSearch } from "./dead-letter.contract";
import { allMatching } from "./match-dead-letters";

export const countDeadLetters = query({
  permission: "read",
  input: deadLetterSearch,
  output: deadLetterCount,
  async run({ db, actor }, search) {
    return queryOne<DeadLetterCount>(
      db,
      sql`
        SELECT count(*)::int AS count, max(task.at) + interval '1 millisecond' AS before
        FROM ${await allMatching(db, actor, search)}`,
    );
  },
});
