import pg from "pg";
import { DAY, HOUR, MINUTE } from "../lib/core/time";
import { runSql } from "../test/databases";

const CHUNK = 250_000;
export const WEEK = 7 * DAY;

export function queueNames(count) {
  return Array.from({ length: count }, (_, index) => `queue-${String(index).padStart(3, "0")}`);
}

/** 20% wait, 5% have failed for good of three causes, and the rest completed with one model call. */
const INSERT_JOBS = `
  INSERT INTO pgboss.job
    (name, policy, data, state, created_on, start_after, started_on, completed_on, output, retry_count)
  SELECT names[1 + number % cardinality(names)], 'standard', jsonb_build_object('number', number),
    state::pgboss.job_state, created, created,
    CASE WHEN state <> 'created' THEN created + wait END,
    CASE WHEN state <> 'created' THEN created + wait + run END,
    CASE state
      WHEN 'completed' THEN jsonb_build_object('model', 'gpt-4o', 'usage',
        jsonb_build_object('input_tokens', 200 + number % 1800, 'output_tokens', 50 + number % 400))
      WHEN 'failed' THEN jsonb_build_object('message', format((ARRAY[
        '429 Rate limit reached for request %s', '400 Input %s is too long', 'Timed out after %s ms'
      ])[1 + number % 3], number))
    END,
    CASE WHEN state = 'failed' THEN 2 ELSE 0 END
  FROM (
    SELECT number, names, $2::timestamptz + number * $3::float8 * interval '1 second' AS created,
      CASE WHEN turn < 4 THEN 'created' WHEN turn = 4 THEN 'failed' ELSE 'completed' END AS state,
      exp(4 * random() - 1) * interval '1 second' AS wait, exp(3 * random()) * interval '1 second' AS run
    FROM generate_series($4::int, $5::int - 1) number, (SELECT $1::text[] AS names) queues,
      LATERAL (SELECT number / cardinality(names) % 20 AS turn) turns
  ) jobs`;

const ago = (seconds) => new Date(Date.now() - seconds * 1000);

/** Fills pg-boss's table as so many `seconds` of even traffic would have left it. */
export async function writeHistory(url, boss, { jobs, queues, seconds = WEEK, endedAgo = MINUTE }) {
  const names = queueNames(queues);
  for (const name of names) {
    await boss.createQueue(name);
  }
  const from = ago(endedAgo + seconds);
  for (let first = 0; first < jobs; first += CHUNK) {
    const end = Math.min(jobs, first + CHUNK);
    await runSql(url, INSERT_JOBS, [names, from, seconds / jobs, first, end]);
  }
  await runSql(url, "VACUUM ANALYZE");
}

/**
 * Carries a week's history on through the last hour, so that short windows are as full as its
 * traffic would make them. Its events are dated as the reconciler would date them.
 */
export async function continueHistory(url, { jobs, queues }) {
  const client = new pg.Client(url);
  await client.connect();
  const names = queueNames(queues);
  const { rows } = await client.query(
    "SELECT max(accepted_at) AS last FROM spillway.task WHERE queue = $1",
    [names.at(-1)],
  );
  const from = new Date(Math.max(rows[0].last, ago(HOUR)));
  const count = Math.floor(((ago(MINUTE) - from) / 1000 / WEEK) * jobs);

  await client.query("BEGIN");
  await client.query(INSERT_JOBS, [names, from, WEEK / jobs, 0, count]);
  await client.query(`
    UPDATE spillway.event SET found = true, at = (
      SELECT coalesce(completed_on, created_on) FROM pgboss.job WHERE name = queue AND job.id = engine_id)`);
  await client.query("COMMIT");
  await client.end();
}
