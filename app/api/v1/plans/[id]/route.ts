import { route } from "@/lib/http/route";
import { removePlan } from "@/lib/plans/remove-plan";

export const DELETE = route(removePlan, "Remove a saved capacity plan");
