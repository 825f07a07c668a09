import { resetRule } from "@/lib/alerts/rules/reset-rule";
import { tuneRule } from "@/lib/alerts/rules/tune-rule";
import { route } from "@/lib/http/route";

export const PUT = route(tuneRule, "Tune a rule for all, a class or a queue");
export const DELETE = route(resetRule, "Remove a rule's tuning for all, a class or a queue");
