import { route } from "@/lib/http/route";
import { eraseTask } from "@/lib/tasks/erase-task";

export const POST = route(eraseTask, "Erase a finished task");
