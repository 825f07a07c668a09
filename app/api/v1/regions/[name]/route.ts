import { route } from "@/lib/http/route";
import { removeRegion } from "@/lib/regions/remove-region";

export const DELETE = route(removeRegion, "Remove an unreachable region");
