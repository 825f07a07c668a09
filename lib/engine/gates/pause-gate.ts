import { taskJobs } from "../job-rows";
import { triggerFunction } from "../trigger-function";
import { noteFault } from "./faults";
import { isBoundBy } from "./rules";
import { remember, remembers } from "./statement-memo";

export const PAUSE_TRIGGERS = {
  spillway_pause_gate: `
    BEFORE UPDATE ON %s FOR EACH ROW
    WHEN (NEW.state = 'active' AND ${isBoundBy("pause")})
    EXECUTE FUNCTION spillway.pause_gate()`,
};

/**
 * Pauses and caps. Returning no row makes the worker's fetch come back empty. Only a queue that has
 * a pause or a cap comes here, so after a fault it starts nothing.
 */
export function pauseGate(): string {
  return triggerFunction(
    "pause_gate",
    `DECLARE
       rules jsonb;
       is_task boolean;
       ahead int := 0;
       cap record;
       memo text;
     BEGIN
       IF OLD.state >= 'active' THEN
         RETURN NEW;
       END IF;
       IF ${remembers("may_not_start")} THEN
         RETURN NULL;
       END IF;
       rules := spillway.rules_of(NEW.name);
       is_task := EXISTS (SELECT FROM ${taskJobs("(SELECT OLD.*)")});
       -- The copies in a dead-letter queue are held only by a pause of that very queue.
       IF EXISTS (SELECT FROM spillway.in_force(rules) WHERE kind = 'pause' AND (is_task OR scope = 'queue ' || NEW.name)) THEN
         ${remember("may_not_start")};
         RETURN NULL;
       END IF;

       FOR cap IN SELECT * FROM spillway.caps_in(rules) WHERE is_task LOOP
         ahead := spillway.ahead_in_batch(NEW.name, OLD.priority, OLD.created_on, OLD.xmax);
         IF NOT spillway.take_place(cap.scope, cap.most, ahead, NEW.id, NEW.started_on) THEN
           RAISE no_data_found;
         END IF;
       END LOOP;
       RETURN NEW;
     EXCEPTION
       -- A cap is full. Coming here gives back a place that was taken under another cap.
       WHEN no_data_found OR serialization_failure THEN
         BEGIN
           IF ahead = 0 THEN
             ${remember("may_not_start")};
             PERFORM spillway.note_full_cap(NEW.name, was_refused => true);
           END IF;
         EXCEPTION WHEN OTHERS THEN
           ${noteFault("retention")};
         END;
         RETURN NULL;
       WHEN OTHERS THEN
         ${noteFault("pause")};
         ${remember("may_not_start")};
         RETURN NULL;
     END`,
  );
}
