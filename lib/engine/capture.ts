import { escapeLiteral } from "pg";
import { captureFunction, failOpen } from "./capture-function";
import { changeValues, eventValues, taskJobs } from "./job-rows";
import { LANE_CONDITION, noteLanedFetch } from "./lanes";
import { CURRENT_NOTE, PARKED_UNTIL, SENDS_CRON } from "./notes";
import { engineName, engineSchema } from "./schema";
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
    captureFunction("capture_insert", {
      note: `CASE WHEN ${SENDS_CRON} THEN 'cron' ELSE ${CURRENT_NOTE} END`,
      events: allOf("changed"),
      usual: {
        when: `job.state = 'created' AND NOT job.blocked AND job.start_after < '${PARKED_UNTIL}'`,
        values: changeValues("'scheduled'::spillway.task_state", "NULL::jsonb"),
        exceptQuery: ".schedule",
      },
    }),

    // EXCEPT leaves out heartbeats. A join would do so too, but its plan is cached from the first
    // statement's row count, and a later batch would then take quadratic time.
    captureFunction("capture_update", {
      events: `${allOf("changed")} EXCEPT ${allOf("before")} WHERE note IS NULL`,
      usual: {
        when: "now() = CASE job.state WHEN 'active' THEN job.started_on WHEN 'completed' THEN job.completed_on END",
        exceptQuery: LANE_CONDITION,
        values: changeValues(
          "CASE WHEN job.state = 'active' THEN 'running'::spillway.task_state ELSE 'completed' END",
          "CASE WHEN job.state = 'completed' THEN spillway.result_of(job.output, false) END",
        ),
      },
      also: noteLanedFetch("changed"),
      whenEmpty: "PERFORM spillway.release_if_unattended();",
    }),

    // pg-boss fails a job by deleting it and inserting it again, which is no deletion.
    captureFunction("capture_delete", {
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
