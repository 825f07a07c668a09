import { isDeferred } from "./deferral";
import { PARKED_UNTIL } from "./notes";
import { isUsersQueue } from "./schema";

/**
 * SQL for the rows of `relation` that are tasks, or else that meet `condition`, as `job`, in one shape
 * for every pg-boss version.
 *
 * A column name that the relation lacks resolves to the one in `absent`. PostgreSQL resolves names
 * again when a table changes, so triggers written this way follow an upgrade of pg-boss by themselves.
 */
export function taskJobs(relation: string, condition = IS_TASK): string {
  return `
    (SELECT NULL::uuid AS source_id, NULL::uuid AS source_root_id, false AS blocked) absent
    JOIN LATERAL (
      SELECT id, name, state, policy, retry_count, output,
        created_on, start_after, started_on, completed_on, keep_until,
        source_id, source_root_id, blocked,
        CASE WHEN state = 'failed' THEN to_jsonb(stored) END AS whole_row
      FROM ${relation} stored
    ) job ON ${condition}`;
}

/**
 * A dead-letter queue's copy names its source. Before pg-boss recorded that, a copy could be told
 * by having no policy (every send sets one), and by carrying an error before it had ever run.
 */
const IS_COPY = `
  job.source_id IS NOT NULL OR (job.policy IS NULL AND (
    (job.state = 'created' AND job.output IS NOT NULL) OR spillway.holds_copies(job.name)))`;

export const IS_TASK = `${isUsersQueue("job.name")} AND NOT (${IS_COPY})`;

/** Quicker than `IS_TASK`, and false for the few tasks that are hard to tell from copies. */
export const IS_SURELY_TASK = `job.source_id IS NULL AND job.policy IS NOT NULL AND ${isUsersQueue("job.name")}`;

/** SQL for a job's state in the ledger's words. Whether it is due yet is the ledger's to say. */
export const TASK_STATE = `
  CASE
    WHEN job.state = 'active' THEN 'running'::spillway.task_state
    WHEN job.state = 'failed' THEN 'dead'
    WHEN job.state = 'completed' THEN 'completed'
    WHEN job.state = 'cancelled' THEN 'cancelled'
    WHEN job.blocked THEN 'blocked'
    WHEN job.start_after = '${PARKED_UNTIL}' THEN 'needs_action'
    WHEN job.state = 'retry' THEN 'retrying'
    WHEN ${isDeferred("job.start_after", "clock_timestamp()")} THEN 'deferred'
    ELSE 'scheduled'
  END`;

const RESULT = `CASE WHEN job.state IN ('retry', 'completed', 'failed')
  THEN spillway.result_of(job.output, job.state <> 'completed') END`;

/** SQL for `CHANGE_COLUMNS` from a `job`. */
export function changeValues(state: string, result: string): string {
  return `
    job.name, job.id, job.source_root_id, ${state},
    job.created_on, job.start_after, job.started_on, job.keep_until, job.retry_count, ${result}`;
}

/** SQL for `EVENT_COLUMNS` from a `job`. */
export function eventValues(state = TASK_STATE): string {
  return `${changeValues(state, RESULT)},
    CASE WHEN job.state = 'failed' THEN spillway.snapshot_of(job.whole_row) END`;
}

/** PostgreSQL allows times, such as infinity, that JavaScript cannot hold. One would stop the collector. */
export function ledgerTime(column: string): string {
  return `least(greatest(${column}, '1970-01-01Z'), '9999-01-01Z')::timestamptz(3)`;
}
