import { escapeLiteral } from "pg";
import { EVENT_COLUMNS, eventValues, taskJobs } from "./job-rows";
import { noteLanedFetch } from "./lanes";
import { CURRENT_NOTE, SENDS_CRON } from "./notes";
import { engineName, engineSchema } from "./schema";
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
    capture(
      "capture_insert",
      append(allOf("changed"), `CASE WHEN ${SENDS_CRON} THEN 'cron' ELSE ${CURRENT_NOTE} END`),
    ),

    // EXCEPT leaves out heartbeats. A join would do so too, but its plan is cached from the first
    // statement's row count, and a later batch would then take quadratic time. Fetching and
    // completing, which move every job on, are spared the cost of either.
    capture(
      "capture_update",
      `IF (SELECT min(state) FROM changed) > (SELECT max(state) FROM before) THEN
         ${append(allOf("changed"))}
         ${noteLanedFetch("changed")}
       ELSE
         ${append(`${allOf("changed")} EXCEPT ${allOf("before")} WHERE ${CURRENT_NOTE} IS NULL`)}
       END IF;`,
    ),

    // pg-boss fails a job by deleting it and inserting it again, which is no deletion.
    capture(
      "capture_delete",
      append(
        `SELECT ${eventValues("'deleted'::spillway.task_state")} FROM ${taskJobs("changed")}
         WHERE job.state < 'completed' AND (
           SELECT true FROM ${engineName("job")} kept WHERE kept.name = job.name AND kept.id = job.id
         ) IS NULL`,
      ) + keepCompletedCopies("changed"),
    ),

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

function append(events: string, note = CURRENT_NOTE): string {
  return `
    INSERT INTO spillway.event (at, note, ${EVENT_COLUMNS})
    SELECT clock_timestamp(), ${note}, * FROM (${events}) events;`;
}

function capture(name: string, statements: string): string {
  return failOpen(
    name,
    `IF NOT EXISTS (SELECT FROM changed) OR ${CURRENT_NOTE} = 'passing' THEN
       ${name === "capture_update" ? "PERFORM spillway.release_if_unattended();" : ""}
       RETURN NULL;
     END IF;
     IF pg_sequence_last_value('spillway.event_id_seq') > (SELECT event_ceiling FROM spillway.ledger) THEN
       PERFORM spillway.signal(fault => true);
       RETURN NULL;
     END IF;
     ${statements}`,
  );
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
