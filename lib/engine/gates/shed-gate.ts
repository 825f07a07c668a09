import { SHED_REFUSAL_CODE } from "../controls-in-force";
import {
  canDefer,
  DEFERRAL,
  dueTime,
  FIRST_DEFERRED_START,
  isDeferred,
  keptFrom,
  OVERFLOW_STAMP,
} from "../deferral";
import { taskJobs } from "../job-rows";
import { CURRENT_NOTE, SENDS_CRON } from "../notes";
import { engineName } from "../schema";
import { triggerFunction } from "../trigger-function";
import { noteFault } from "./faults";
import { isBoundBy, mayDefer } from "./rules";

export const SHED_TRIGGERS = {
  spillway_shed_gate: `
    BEFORE INSERT ON %s FOR EACH ROW WHEN (${isBoundBy("shed")} OR NEW.start_after = '${OVERFLOW_STAMP}')
    EXECUTE FUNCTION spillway.shed_gate()`,
  // Triggers fire in the order of their names, so a deferred task never takes a place under a cap.
  spillway_deferral_gate: `
    BEFORE UPDATE ON %s FOR EACH ROW WHEN (NEW.state = 'created' OR OLD.start_after >= ${FIRST_DEFERRED_START})
    EXECUTE FUNCTION spillway.deferral_gate()`,
};

/** SQL that lets the rest of a transaction set start times as it sees fit. */
export const PASS_DEFERRAL_GATE = "set_config('spillway.releasing', 'on', true)";

export function shedFunctions(): string[] {
  return [startBehindHolds(), shedGate(), deferralGate()];
}

/** A `singleton` queue runs its tasks without a key in turn, as if they shared one. */
const KEY =
  "(CASE WHEN NEW.policy = 'singleton' THEN coalesce(NEW.singleton_key, '') ELSE NEW.singleton_key END)";

/** A new task, as opposed to a copy, a redrive or a part of a flow that waits for another. */
const IS_NEW_TASK = () => `EXISTS (
  SELECT FROM ${taskJobs("(SELECT NEW.*)")} WHERE job.source_root_id IS NULL AND NOT job.blocked)`;

const startAt = (start: string) => `
  NEW.keep_until := ${keptFrom("NEW", start)};
  NEW.start_after := ${start}`;

/**
 * The start for a task that wants `due`: deferred if a shed that began at `shed_since` holds it, or
 * if an earlier task with its key is deferred. Tasks are released in the order of these starts, and
 * those that tie in pg-boss's own order. Only tasks with a key need that, and sorting ties is slow.
 */
const startBehindHolds = () => `
  CREATE OR REPLACE FUNCTION spillway.start_behind_holds(
    queue_name text, key text, sent_at timestamptz, due timestamptz, shed_since timestamptz)
  RETURNS timestamptz LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
  #variable_conflict use_column
  DECLARE
    blocked boolean := false;
    latest timestamptz := greatest(due, clock_timestamp());
  BEGIN
    IF NOT ${canDefer("due")} THEN
      RETURN due;
    END IF;
    IF shed_since IS NULL AND key IS NULL THEN
      RETURN due;
    END IF;
    IF shed_since IS NULL THEN
      PERFORM FROM ${engineName("job")}
      WHERE name = queue_name AND state = 'created' AND NOT blocked AND created_on <= sent_at
        AND (singleton_key = key OR (key = '' AND singleton_key IS NULL))
        AND ${isDeferred("start_after", "latest + interval '1 microsecond'")}
      LIMIT 1;
      IF NOT FOUND THEN
        RETURN due;
      END IF;
    END IF;
    RETURN CASE WHEN key IS NULL OR due = latest THEN latest ELSE greatest(sent_at, shed_since) END + ${DEFERRAL};
  END $$`;

/**
 * Columns alone cannot tell new intake from an older client's redrive, so the gate also reads the
 * statement: sends unpack JSON, and failures and redrives do not. When unsure it lets the row in.
 */
function shedGate(): string {
  return triggerFunction(
    "shed_gate",
    `DECLARE
       shed record;
       start timestamptz;
       refused boolean := false;
     BEGIN
       BEGIN
         IF NEW.start_after = '${OVERFLOW_STAMP}' THEN
           start := spillway.start_behind_holds(NEW.name, ${KEY}, NEW.created_on, NEW.created_on, NEW.created_on);
           ${startAt("start")};
           RETURN NEW;
         END IF;

         SELECT max(since) AS since, bool_or(kind = 'refuse') AS refuses INTO shed
         FROM spillway.in_force(spillway.rules_of(NEW.name)) WHERE kind IN ('defer', 'refuse');
         IF NEW.state <> 'created' OR shed.since IS NULL AND ${KEY} IS NULL THEN
           RETURN NEW;
         END IF;
         IF strpos(current_query(), 'json_to_recordset') = 0 AND ${CURRENT_NOTE} IS DISTINCT FROM 'run_now'
           OR strpos(current_query(), 'deleted_jobs AS') > 0 OR NOT ${IS_NEW_TASK()} THEN
           -- No shed holds a redrive, but it goes to the back of its key's line.
           IF strpos(current_query(), 'WITH candidates AS') > 0 AND NEW.singleton_key IS NOT NULL THEN
             start := spillway.start_behind_holds(NEW.name, NEW.singleton_key, NEW.created_on, NEW.start_after, NULL);
             ${startAt("start")};
           END IF;
           RETURN NEW;
         END IF;

         start := spillway.start_behind_holds(NEW.name, ${KEY}, NEW.created_on, NEW.start_after, shed.since);
         ${startAt("start")};
         IF shed.refuses THEN
           refused := ${mayRefuse()};
         END IF;
       EXCEPTION WHEN OTHERS THEN
         ${noteFault("shed")};
       END;

       IF refused THEN
         RAISE EXCEPTION 'Spillway is shedding intake for the queue "%". Try again later.', NEW.name
           USING ERRCODE = '${SHED_REFUSAL_CODE}';
       END IF;
       RETURN NEW;
     END`,
  );
}

/**
 * A refusing shed defers what it could not refuse without losing it:
 *
 * - A cron occurrence. One statement sends those of every queue, and an older pg-boss, which passes
 *   them through a queue of its own, drops one whose send fails.
 * - A send to a subscribed queue by an older pg-boss, whose `publish` hides the error. Its statements
 *   are told by their lack of `job_now()`.
 * - A flow, which can span queues that are not shed.
 * - A follow-up, since refusing it would undo the completion of a task that was accepted.
 * - A task that an operator has asked for by name.
 */
function mayRefuse(): string {
  return `NOT ${SENDS_CRON}
    AND NOT EXISTS (
      SELECT FROM ${engineName("job")}
      WHERE name = '__pgboss__send-it' AND state = 'active' AND data ->> 'name' = NEW.name)
    AND (strpos(current_query(), '.job_now()') > 0
      OR NOT EXISTS (SELECT FROM ${engineName("subscription")} WHERE name = NEW.name))
    AND to_jsonb(NEW) -> 'blocking' IS DISTINCT FROM 'true'
    AND coalesce(${CURRENT_NOTE}, '') NOT IN ('follow_up', 'run_now')`;
}

/**
 * Keeps a task deferred whatever its producer changes, and defers one that was sent under a shed and
 * only now could start: it was rescheduled or resumed, or its flow has reached it.
 */
function deferralGate(): string {
  return triggerFunction(
    "deferral_gate",
    `DECLARE
       start timestamptz := ${dueTime("NEW.start_after")};
       was_blocked boolean;
     BEGIN
       IF current_setting('spillway.releasing', true) = 'on' THEN
         RETURN NEW;
       END IF;
       IF OLD.state = 'created' AND ${isDeferred("OLD.start_after")} THEN
         -- A fetch with ignoreStartAfter.
         IF NEW.state = 'active' THEN
           RETURN NULL;
         END IF;
         IF NEW.state = 'created' AND start <= clock_timestamp() THEN
           start := least(OLD.start_after, clock_timestamp() + ${DEFERRAL});
         ELSIF NEW.state = 'created' AND ${canDefer("start")} THEN
           start := start + ${DEFERRAL};
         END IF;
       ELSIF NEW.state = 'created' AND NEW.started_on IS NULL THEN
         was_blocked := (SELECT job.blocked FROM ${taskJobs("(SELECT OLD.*)")});
         IF was_blocked AND ${IS_NEW_TASK()} THEN
           PERFORM spillway.keep_holds_of_ancestors(NEW.name, NEW.id, NEW.created_on);
         END IF;
         IF ${mayDefer("spillway.afresh(NEW.name)")}
           AND (OLD.state > 'active' OR start < OLD.start_after OR was_blocked) AND ${IS_NEW_TASK()} THEN
           start := spillway.start_behind_holds(NEW.name, ${KEY}, NEW.created_on, start, (
             SELECT max(since) FROM spillway.in_force(spillway.rules_of(NEW.name))
             WHERE kind IN ('defer', 'refuse') AND since <= NEW.created_on));
         END IF;
       END IF;
       IF start <> NEW.start_after THEN
         ${startAt("start")};
       END IF;
       RETURN NEW;
     EXCEPTION WHEN OTHERS THEN
       ${noteFault("shed")};
       RETURN NEW;
     END`,
  );
}
