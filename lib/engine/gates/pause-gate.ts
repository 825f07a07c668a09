import { bindsQueue } from "../controls-in-force";
import { taskJobs } from "../job-rows";
import { triggerFunction } from "../trigger-function";
import { noteFault } from "./faults";
import { hasRule, isBoundBy, READ_RULES } from "./rules";
import { remember, remembers } from "./statement-memo";

export const PAUSE_TRIGGERS = {
  spillway_pause_gate: `
    BEFORE UPDATE ON %s FOR EACH ROW
    WHEN (NEW.state = 'active' AND OLD.state < 'active' AND ${isBoundBy("pause")})
    EXECUTE FUNCTION spillway.pause_gate()`,
};

/**
 * Pauses and caps. Returning no row makes the worker's fetch come back empty. After a fault, a queue
 * that has a pause or a cap starts nothing, and any other goes on.
 */
export function pauseGate(): string {
  return triggerFunction(
    "pause_gate",
    `DECLARE
       rules jsonb;
       is_bound boolean := false;
       cap record;
       memo text;
     BEGIN
       ${READ_RULES};
       is_bound := ${hasRule("rules", "pause")} OR ${hasRule("rules", "cap")} OR ${hasRule("rules", "override")};
       IF ${remembers("may_not_start")} THEN
         RETURN NULL;
       END IF;
       IF NOT EXISTS (SELECT FROM ${taskJobs("(SELECT OLD.*)")}) THEN
         RETURN NEW;
       END IF;
       IF EXISTS (SELECT FROM spillway.in_force(rules) WHERE kind = 'pause') THEN
         ${remember("may_not_start")};
         RETURN NULL;
       END IF;

       FOR cap IN SELECT * FROM spillway.caps_in(rules) LOOP
         IF NOT spillway.take_place(cap.scope, cap.most, NEW.id, NEW.started_on) THEN
           RAISE no_data_found;
         END IF;
       END LOOP;
       RETURN NEW;
     EXCEPTION
       -- A cap is full. Coming here gives back a place that was taken under another cap.
       WHEN no_data_found OR serialization_failure THEN
         ${remember("may_not_start")};
         BEGIN
           PERFORM spillway.note_full_cap(NEW.name, was_refused => true);
         EXCEPTION WHEN OTHERS THEN
           ${noteFault("retention")};
         END;
         RETURN NULL;
       WHEN OTHERS THEN
         ${noteFault("pause")};
         IF rules IS NULL THEN
           BEGIN
             is_bound := EXISTS (SELECT FROM spillway.control WHERE kind = 'pause' AND ${bindsQueue("NEW.name")});
           EXCEPTION WHEN OTHERS THEN
             NULL;
           END;
         END IF;
         IF is_bound THEN
           ${remember("may_not_start")};
           RETURN NULL;
         END IF;
         RETURN NEW;
     END`,
  );
}
