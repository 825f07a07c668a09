import { comparePeriods } from "@/lib/cost/compare/compare-periods";
import { route } from "@/lib/http/route";

export const GET = route(comparePeriods, "Compare two periods");
