import { route } from "@/lib/http/route";
import { dropTasks } from "@/lib/ladder/drop-tasks";

export const POST = route(dropTasks, "Drop waiting tasks by filter");
