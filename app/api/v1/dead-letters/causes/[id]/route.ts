import { triageCause } from "@/lib/dead-letters/set-triage";
import { route } from "@/lib/http/route";

export const PATCH = route(triageCause, "Give a cause an owner, a review date or a note");
