import { CHANGE_COLUMNS, EVENT_COLUMNS, IS_SURELY_TASK, taskJobs } from "./job-rows";
import { CURRENT_NOTE } from "./notes";
import { MOST_PACKED } from "./packed-events";
import { IS_OVER_CEILING } from "./signals";
import { triggerFunction } from "./trigger-function";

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
export function captureFunction(name: string, parts: Capture) {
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

/** Whatever goes wrong in `statements`, the user's statement succeeds and the reconciler is told. */
export function failOpen(name: string, statements: string): string {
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
