import { route } from "@/lib/http/route";
import { cancelTask } from "@/lib/tasks/cancel-task";

export const POST = route(cancelTask, "Cancel a task");
