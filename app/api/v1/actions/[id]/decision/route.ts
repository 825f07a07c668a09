import { decideAction } from "@/lib/actions/decide-action";
import { route } from "@/lib/http/route";

export const POST = route(decideAction, "Approve or reject what a task is waiting for");
