/** SQL that is true for a `job` that is running, and whose place has not been freed. */
export const HOLDS_PLACE = `job.state = 'active' AND NOT EXISTS (
  SELECT FROM spillway.uncounted_run WHERE engine_id = job.id AND started_at = job.started_on::timestamptz(3))`;
