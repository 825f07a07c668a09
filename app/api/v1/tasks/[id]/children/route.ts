import { route } from "@/lib/http/route";
import { listRelatives } from "@/lib/tasks/list-relatives";

export const GET = route(listRelatives, "List the tasks that a task has sent");
