import { listRules } from "@/lib/alerts/rules/list-rules";
import { route } from "@/lib/http/route";

export const GET = route(listRules, "List the alert rules and their overrides");
