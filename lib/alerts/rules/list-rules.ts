import { query } from "@/lib/auth/operation";
import { listOf, nothing } from "@/lib/core/fields.contract";
import { SPILLWAY } from "../subject.contract";
import { readTunings } from "./read-tunings";
import { RULE_NAMES, RULES } from "./rules.contract";
import { settingsFor, tunedRule } from "./tuning.contract";

export const listRules = query({
  permission: "read",
  input: nothing,
  output: listOf(tunedRule),
  async run({ db }) {
    const tunings = await readTunings(db);
    const items = RULE_NAMES.map((name) => ({
      name,
      severity: RULES[name].severity,
      unit: RULES[name].unit,
      ...settingsFor(name, SPILLWAY, tunings),
      tunings: tunings.filter(({ rule }) => rule === name),
    }));
    return { items, next: null };
  },
});
