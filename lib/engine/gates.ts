import { bindsQueue, SHED_REFUSAL_CODE } from "./controls-in-force";
import { taskJobs } from "./job-rows";
import { CURRENT_NOTE, SENDS_CRON } from "./notes";
import { engineName } from "./schema";
import { triggerFunction } from "./trigger-function";

/**
 * A gate that finds nothing in force on a queue notes so, and is not called again for that queue in
 * that statement. Calling it for every job of a batch would halve the batch's speed.
 */
const THIS_STATEMENT = "(NEW.name || statement_timestamp()::text)";
export const OPEN_SETTING = "spillway.open_";
const isNotOpen = (gate: string) =>
  `current_setting('${OPEN_SETTING}${gate}', true) IS DISTINCT FROM ${THIS_STATEMENT}`;
const noteOpen = (gate: string) =>
  `noted := set_config('${OPEN_SETTING}${gate}', ${THIS_STATEMENT}, true)`;

/** Row triggers on the parent table reach every partition, present and future. */
export const GATE_TRIGGERS = {
  spillway_pause_gate: `
    BEFORE UPDATE ON %s FOR EACH ROW
    WHEN (OLD.state < 'active' AND NEW.state = 'active' AND ${isNotOpen("pause")})
    EXECUTE FUNCTION spillway.pause_gate()`,
  spillway_shed_gate: `
    BEFORE INSERT ON %s FOR EACH ROW WHEN (NEW.state = 'created' AND ${isNotOpen("shed")})
    EXECUTE FUNCTION spillway.shed_gate()`,
};

/** SQL for the cap on a row of `spillway.queue` or `spillway.class`: its lowest override, or its own. */
function capOf(kind: "queue" | "class", name: string): string {
  return `coalesce(
    (SELECT min(value) FROM spillway.control
     WHERE kind = 'override' AND limit_name = 'concurrency' AND ${kind} = ${name}
       AND ended_at IS NULL AND expires_at > clock_timestamp()),
    (SELECT (limits ->> 'concurrency')::int FROM spillway.${kind} WHERE name = ${name}))`;
}

/**
 * Pauses and caps. Returning no row makes the worker's fetch come back empty.
 *
 * Fetches under a cap take turns until they commit, so each counts what the last one started. One
 * that cannot get its turn in time starts nothing. Any other fault of ours lets the job through.
 */
const pauseGate = () => `
  DECLARE
    class_name text;
    is_paused boolean;
    queue_cap int;
    class_cap int;
    noted text;
  BEGIN
    -- One short statement answers for most queues. The one below is dearer to start than to run.
    IF NOT EXISTS (
      SELECT FROM spillway.control WHERE ended_at IS NULL AND kind <> 'shed'
      UNION ALL SELECT FROM spillway.queue WHERE name = NEW.name AND limits ? 'concurrency'
      UNION ALL SELECT FROM spillway.class WHERE limits ? 'concurrency'
    ) THEN
      ${noteOpen("pause")};
      RETURN NEW;
    END IF;
    class_name := coalesce((SELECT class FROM spillway.queue WHERE name = NEW.name), 'operational');
    SELECT EXISTS (SELECT FROM spillway.control WHERE kind = 'pause' AND ${bindsQueue("NEW.name")}),
      ${capOf("queue", "NEW.name")}, ${capOf("class", "class_name")}
    INTO is_paused, queue_cap, class_cap;
    IF NOT is_paused AND queue_cap IS NULL AND class_cap IS NULL THEN
      ${noteOpen("pause")};
      RETURN NEW;
    END IF;
    IF NOT EXISTS (SELECT FROM ${taskJobs("(SELECT OLD.*)")}) THEN
      RETURN NEW;
    END IF;
    IF is_paused THEN
      RETURN NULL;
    END IF;

    BEGIN
      PERFORM pg_advisory_xact_lock(hashtextextended('spillway cap ' || class_name, 0));
    EXCEPTION WHEN lock_not_available THEN
      RETURN NULL;
    END;
    IF (
      SELECT count(*) FILTER (WHERE name = NEW.name) >= queue_cap OR count(*) >= class_cap
      FROM ${engineName("job")}
      WHERE state = 'active' AND name = ANY(NEW.name || ARRAY(
        SELECT name FROM spillway.queue WHERE class = class_name AND class_cap IS NOT NULL AND NOT holds_copies))
    ) THEN
      RETURN NULL;
    END IF;
    RETURN NEW;
  EXCEPTION WHEN OTHERS THEN
    RETURN NEW;
  END`;

/**
 * Columns alone cannot tell new intake from an older client's redrive, so the gate also reads the
 * statement: sends unpack JSON, and failures and redrives do not. When unsure it lets the row in.
 *
 * Cron occurrences, flows and follow-ups are deferred even by a refusing shed: one statement sends
 * the occurrences of every queue, a flow can span queues that are not shed, and refusing a follow-up
 * would undo the completion of a task that was accepted.
 */
const shedGate = () => `
  DECLARE
    shed record;
    refused boolean;
    noted text;
  BEGIN
    BEGIN
      SELECT max(stamp) AS stamp, bool_or(mode = 'refuse') AS refuses INTO shed
      FROM spillway.control WHERE kind = 'shed' AND ${bindsQueue("NEW.name")};

      IF shed.stamp IS NULL THEN
        ${noteOpen("shed")};
        RETURN NEW;
      END IF;
      IF current_query() !~ 'json_to_recordset' OR current_query() ~ 'deleted_jobs AS' OR NOT EXISTS (
        SELECT FROM ${taskJobs("(SELECT NEW.*)")} WHERE job.source_root_id IS NULL AND NOT job.blocked
      ) THEN
        RETURN NEW;
      END IF;

      refused := shed.refuses
        AND NOT ${SENDS_CRON}
        AND NOT ${forwardsCron("NEW.name")}
        AND ${CURRENT_NOTE} IS DISTINCT FROM 'follow_up'
        AND to_jsonb(NEW) -> 'blocking' IS DISTINCT FROM 'true';
    EXCEPTION WHEN OTHERS THEN
      RETURN NEW;
    END;

    IF refused THEN
      RAISE EXCEPTION 'Spillway is shedding intake for the queue "%". Try again later.', NEW.name
        USING ERRCODE = '${SHED_REFUSAL_CODE}';
    END IF;
    IF NEW.start_after <= clock_timestamp() THEN
      NEW.keep_until := shed.stamp + (NEW.keep_until - NEW.start_after);
      NEW.start_after := shed.stamp;
    END IF;
    RETURN NEW;
  END`;

/** An older pg-boss passes an occurrence through a queue of its own, and drops it if the send fails. */
function forwardsCron(queue: string): string {
  return `EXISTS (
    SELECT FROM ${engineName("job")}
    WHERE name = '__pgboss__send-it' AND state = 'active' AND data ->> 'name' = ${queue})`;
}

export function gateFunctions(): string[] {
  return [triggerFunction("pause_gate", pauseGate()), triggerFunction("shed_gate", shedGate())];
}
