import { z } from "zod";
import { query } from "@/lib/auth/operation";
import { actingIn, type Actor } from "@/lib/auth/roles.contract";
import { id, listOf } from "@/lib/core/fields.contract";
import { pageOf, readCursor } from "@/lib/core/page";
import type { Db } from "@/lib/db/client";
import { empty, type Sql, sql } from "@/lib/db/sql";
import type { ErrorKind } from "@/lib/tasks/error-kind.contract";
import { visibleError } from "@/lib/tasks/visible-error";
import { type Cause, cause, RETRY_HELPS, TREND_HOURS } from "./cause.contract";
import { deadLetterFilter } from "./dead-letter.contract";
import { maskMessage } from "./mask-message";
import { allMatching, isPast, REVIEW_ON } from "./match-dead-letters";
import { lastSafeStepOf, noteCountOf, VERSIONS } from "./read-dead-letters";

const MOST_VERSIONS = 12;
/** The last safe step is the most common among this many of the latest. */
const SAMPLED = 200;

const whole = z
  .string()
  .regex(/^\d{1,9}$/)
  .transform(Number);
const cursor = z.tuple([whole, whole, id]);

interface Row extends Omit<Cause, "error" | "sample" | "retryHelps" | "trend"> {
  kind: ErrorKind;
  sampleId: string;
  message: string | null;
  /** How many failed, by the number of whole hours ago. */
  byAge: Record<string, number> | null;
}

/** The causes of the dead letters that a search finds: those with a review overdue, and then the largest. */
export const listCauses = query({
  permission: "read",
  input: deadLetterFilter,
  output: listOf(cause),
  async run({ db, actor }, { after, limit, ...search }) {
    const found = await allMatching(db, actor, search);
    const rows = await readCauses(db, found, readCursor(after, cursor), limit + 1);
    return pageOf(
      rows.map((row) => describeCause(row, actor)),
      limit,
      (last) => [String(Math.sign(last.overdueCount)), String(last.count), last.id],
    );
  },
});

function readCauses(db: Db, found: Sql, last: z.output<typeof cursor> | undefined, most: number) {
  const rank = sql`sign(overdue)::int DESC, count DESC, id DESC`;
  return db.$queryRaw<Row[]>`
    WITH found AS MATERIALIZED (
      SELECT letter.cause_id, task.id, task.at, ${VERSIONS} AS versions, ${isPast(REVIEW_ON)} AS is_overdue
      FROM ${found} AND letter.cause_id IS NOT NULL
    ),
    page AS (
      SELECT * FROM (
        SELECT cause_id AS id, count(*)::int AS count, count(*) FILTER (WHERE is_overdue)::int AS overdue,
          min(at) AS first_at, max(at) AS last_at
        FROM found GROUP BY cause_id
      ) causes
      ${last ? sql`WHERE (sign(overdue)::int, count, id) < (${last[0]}::int, ${last[1]}::int, ${last[2]}::uuid)` : empty}
      ORDER BY ${rank} LIMIT ${most}
    ),
    shown AS MATERIALIZED (
      SELECT *, row_number() OVER (PARTITION BY cause_id ORDER BY at DESC, id DESC) AS recency
      FROM found WHERE cause_id IN (SELECT id FROM page)
    ),
    details AS (
      SELECT cause_id,
        (array_agg(id) FILTER (WHERE recency = 1))[1] AS sample_id,
        sum((SELECT sum(cost_usd) FROM spillway.usage WHERE task_id = shown.id)) AS cost_usd,
        mode() WITHIN GROUP (
          ORDER BY CASE WHEN recency <= ${SAMPLED} THEN ${lastSafeStepOf(sql`shown.id`)} END
        ) AS last_safe_step
      FROM shown GROUP BY cause_id
    ),
    versions AS (
      SELECT cause_id, (array_agg(DISTINCT version))[:${MOST_VERSIONS}::int] AS versions
      FROM shown, unnest(versions) version GROUP BY cause_id
    ),
    trends AS (
      SELECT cause_id, json_object_agg(hours, count) AS by_age FROM (
        SELECT cause_id, greatest(0, floor(extract(epoch FROM now() - at) / 3600))::int AS hours, count(*)
        FROM shown WHERE at > now() - make_interval(hours => ${TREND_HOURS}::int) GROUP BY 1, 2
      ) hourly GROUP BY cause_id
    )
    SELECT page.id, task.queue, queue.class, count, overdue AS "overdueCount",
      first_at AS "firstSeenAt", last_at AS "lastSeenAt", by_age AS "byAge",
      trim_scale(cost_usd)::text AS "costUsd", coalesce(versions, '{}') AS versions,
      last_safe_step AS "lastSafeStep", sample_id AS "sampleId", error_kind AS kind, error_message AS message,
      owner, to_char(review_on, 'YYYY-MM-DD') AS "reviewOn", ${isPast(sql`review_on`)} AS "isOverdue",
      ${noteCountOf(sql`page.id`)} AS "noteCount"
    FROM page
    JOIN details ON details.cause_id = page.id
    JOIN spillway.dead_letter ON dead_letter.task_id = sample_id
    JOIN spillway.task ON task.id = sample_id
    JOIN spillway.queue ON queue.name = task.queue
    LEFT JOIN versions ON versions.cause_id = page.id
    LEFT JOIN trends ON trends.cause_id = page.id
    LEFT JOIN spillway.triage ON subject_id = page.id
    ORDER BY ${rank}`;
}

function describeCause(
  { kind, sampleId, message: text, byAge, ...rest }: Row,
  actor: Actor,
): Cause {
  const { message } = visibleError(actingIn(actor, rest.class), kind, text);
  return {
    ...rest,
    error: { kind, message: message && maskMessage(message) },
    sample: { taskId: sampleId, message },
    trend: Array.from({ length: TREND_HOURS }, (_, index) => byAge?.[TREND_HOURS - 1 - index] ?? 0),
    retryHelps: RETRY_HELPS[kind],
  };
}
