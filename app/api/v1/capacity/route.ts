import { route } from "@/lib/http/route";
import { planCapacity } from "@/lib/plans/plan-capacity";

export const POST = route(planCapacity, "Work out how many workers meet a wait target");
