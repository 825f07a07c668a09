import { route } from "@/lib/http/route";
import { defineQueue } from "@/lib/policy/define-queue";

export const PUT = route(defineQueue, "Create a queue, or change how its tasks are run", {
  nullIsAbsent: true,
});
