import { escapeLiteral } from "pg";
import {
  CHANGE_COLUMNS,
  changeValues,
  EVENT_COLUMNS,
  eventValues,
  IS_SURELY_TASK,
  taskJobs,
} from "./job-rows";
import { noteLanedFetch } from "./lanes";
import { CURRENT_NOTE, PARKED_UNTIL, SENDS_CRON } from "./notes";
import { MOST_PACKED } from "./packed-events";
import { engineName, engineSchema } from "./schema";
import { IS_OVER_CEILING } from "./signals";
import { triggerFunction } from "./trigger-function";
import { keepCompletedCopies } from "./worked-copies";

/** Statement triggers fire only on the table that a statement names, so every partition has these. */
export const CAPTURE_TRIGGERS = {
  spillway_capture_insert: `
    AFTER INSERT ON %s REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION spillway.capture_insert()`,
  spillway_capture_update: `
    AFTER UPDATE ON %s REFERENCING NEW TABLE AS changed OLD TABLE AS before
    FOR EACH STATEMENT EXECUTE FUNCTION spillway.capture_update()`,
  spillway_capture_delete: `
    AFTER DELETE ON %s REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION spillway.capture_delete()`,
  spillway_capture_truncate: `
    AFTER TRUNCATE ON %s FOR EACH STATEMENT EXECUTE FUNCTION spillway.want_sweep()`,
};

export const QUEUE_TRIGGERS = {
  spillway_queue_created: `
    AFTER INSERT ON %s FOR EACH ROW EXECUTE FUNCTION spillway.note_partition()`,
  // Deleting a partitioned queue drops its table, and no trigger sees those jobs go.
  spillway_queue_deleted: `
    AFTER DELETE ON %s FOR EACH ROW EXECUTE FUNCTION spillway.want_sweep()`,
};

/**
 * A queue's row is inserted before its partition exists, so attaching waits for the commit. The
 * deferred trigger is on a table of ours because pg-boss would report one on its own as drift.
 */
export const PARTITION_TRIGGERS = {
  spillway_attach_partition: `
    AFTER INSERT ON %s DEFERRABLE INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION spillway.attach_partition()`,
};

export function captureFunctions(): string[] {
  return [
    capture("capture_insert", {
      note: `CASE WHEN ${SENDS_CRON} THEN 'cron' ELSE ${CURRENT_NOTE} END`,
      events: allOf("changed"),
      usual: {
        when: `job.state = 'created' AND NOT job.blocked AND job.start_after < '${PARKED_UNTIL}'`,
        values: changeValues("'scheduled'::spillway.task_state", "NULL::jsonb"),
      },
    }),

    // EXCEPT leaves out heartbeats. A join would do so too, but its plan is cached from the first
    // statement's row count, and a later batch would then take quadratic time. Fetching and
    // completing, which move every job on, are spared the cost of either.
    capture("capture_update", {
      events: `${allOf("changed")} EXCEPT ${allOf("before")} WHERE note IS NULL`,
      usual: {
        when: "job.state IN ('active', 'completed') AND job.state > $before",
        values: changeValues(
          "CASE WHEN job.state = 'active' THEN 'running'::spillway.task_state ELSE 'completed' END",
          "CASE WHEN job.state = 'completed' THEN spillway.result_of(job.output, false) END",
        ),
      },
      also: noteLanedFetch("changed"),
      whenEmpty: "PERFORM spillway.release_if_unattended();",
    }),

    // pg-boss fails a job by deleting it and inserting it again, which is no deletion.
    capture("capture_delete", {
      events: `
        SELECT ${eventValues("'deleted'::spillway.task_state")} FROM ${taskJobs("changed")}
        WHERE job.state < 'completed' AND (
          SELECT true FROM ${engineName("job")} kept WHERE kept.name = job.name AND kept.id = job.id
        ) IS NULL`,
      also: keepCompletedCopies("changed"),
    }),

    failOpen("want_sweep", "PERFORM spillway.signal(fault => false);"),
    // The deferred trigger fires for a deleted row too, and so none is left behind if it fails.
    failOpen(
      "note_partition",
      `IF NEW.partition THEN
         INSERT INTO spillway.new_partition (table_name) VALUES (NEW.table_name);
         DELETE FROM spillway.new_partition WHERE table_name = NEW.table_name;
       END IF;`,
    ),
    attachPartition(),
  ];
}

function allOf(relation: "changed" | "before"): string {
  return `SELECT ${eventValues()} FROM ${taskJobs(relation)}`;
}

interface Capture {
  /** SQL for the events of any statement. */
  events: string;
  note?: string;
  usual?: Usual;
  /** What else to record of a statement that changed some jobs. */
  also?: string;
  /** Runs after a statement that changed nothing, such as a worker's poll. */
  whenEmpty?: string;
}

/**
 * A shortcut for sends, fetches and completions: if `when` holds for every `job`, each has these `values`.
 * In `when`, `$before` stands for the furthest state that any of the jobs had.
 */
interface Usual {
  when: string;
  values: string;
}

/** Setting a query up costs more than running it, so the usual statements get few and small ones. */
function capture(name: string, parts: Capture) {
  const { events, note = CURRENT_NOTE, usual, also = "", whenEmpty = "" } = parts;
  return failOpen(
    name,
    `DECLARE
       jobs int;
       note text;
     BEGIN
       PERFORM FROM changed;
       GET DIAGNOSTICS jobs = ROW_COUNT;
       IF jobs = 0 THEN
         ${whenEmpty}
         RETURN NULL;
       END IF;
       note := ${note};
       IF note = 'passing' THEN
         RETURN NULL;
       END IF;
       IF ${IS_OVER_CEILING} THEN
         PERFORM spillway.signal(fault => true);
         RETURN NULL;
       END IF;
       ${also}
       ${usual ? appendUsual(usual) : ""}
       INSERT INTO spillway.event (at, note, ${EVENT_COLUMNS})
       SELECT clock_timestamp(), note, * FROM (${events}) events;
     END;`,
  );
}

function appendUsual({ when, values }: Usual): string {
  const usualJobs = (highestBefore: string) =>
    taskJobs("changed", `${IS_SURELY_TASK} AND ${when.replace("$before", highestBefore)}`);
  return `
    IF jobs = 1 THEN
      INSERT INTO spillway.event (at, note, ${CHANGE_COLUMNS})
      SELECT clock_timestamp(), note, ${values} FROM ${usualJobs("(SELECT state FROM before)")};
    ELSIF jobs <= ${MOST_PACKED} THEN
      INSERT INTO spillway.event (at, note, packed, id, ${CHANGE_COLUMNS})
      SELECT clock_timestamp(), note, events[2:], (events[1]).* FROM (
        SELECT array_agg(ROW(nextval('spillway.event_id_seq'), ${values})::spillway.packed_event) AS events
        FROM ${usualJobs("(SELECT max(state) FROM before)")}
      ) batch WHERE cardinality(events) = jobs;
    END IF;
    IF FOUND AND jobs <= ${MOST_PACKED} THEN
      RETURN NULL;
    END IF;`;
}

function attachPartition(): string {
  const partition = `format('%I.%I', ${escapeLiteral(engineSchema())}, NEW.table_name)`;
  const attach = Object.entries(CAPTURE_TRIGGERS).map(
    ([name, definition]) => `EXECUTE format('CREATE TRIGGER ${name} ${definition}', ${partition});`,
  );
  return failOpen(
    "attach_partition",
    `${attach.join("\n")}
     -- Jobs sent in the transaction that created the queue came before these triggers.
     IF pg_relation_size(${partition}) > 0 THEN
       PERFORM spillway.signal(fault => false);
     END IF;`,
  );
}

/** Whatever goes wrong in `statements`, the user's statement succeeds and the reconciler is told. */
function failOpen(name: string, statements: string): string {
  return triggerFunction(
    name,
    `BEGIN
       ${statements}
       RETURN NULL;
     EXCEPTION WHEN OTHERS THEN
       BEGIN
         PERFORM spillway.signal(fault => true);
       EXCEPTION WHEN OTHERS THEN
         NULL;
       END;
       RETURN NULL;
     END`,
  );
}
