import { countActions } from "@/lib/actions/count-actions";
import { route } from "@/lib/http/route";

export const GET = route(countActions, "Count what needs action");
