import { route } from "@/lib/http/route";
import { submitTasks } from "@/lib/intake/submit-tasks";

export const POST = route(submitTasks, "Send many tasks, all or none", {
  status: 202,
  body: "large",
  nullIsAbsent: true,
  headers: { "Idempotency-Key": "key" },
});
