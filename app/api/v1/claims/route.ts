import { claimTasks } from "@/lib/claims/remote/claim-tasks";
import { route } from "@/lib/http/route";

export const POST = route(claimTasks, "Claim tasks, waiting for them if need be", {
  nullIsAbsent: true,
});
