import { route } from "@/lib/http/route";
import { getTask } from "@/lib/tasks/get-task";

export const GET = route(getTask, "Get a task with its attempts");
