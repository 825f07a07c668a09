import { route } from "@/lib/http/route";
import { submitTask } from "@/lib/intake/submit-tasks";
import { listTasks } from "@/lib/tasks/list-tasks";

export const GET = route(listTasks, "List tasks");

export const POST = route(submitTask, "Send a task", {
  status: 202,
  body: "large",
  nullIsAbsent: true,
  headers: { "Idempotency-Key": "key" },
});
