import { route } from "@/lib/http/route";
import { listTasks } from "@/lib/tasks/list-tasks";

export const GET = route(listTasks);
