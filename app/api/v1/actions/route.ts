import { listActions } from "@/lib/actions/list-actions";
import { route } from "@/lib/http/route";

export const GET = route(listActions, "List what needs action, oldest first");
