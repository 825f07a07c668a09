import { completeClaimedTask } from "@/lib/claims/remote/end-claim";
import { route } from "@/lib/http/route";

export const POST = route(completeClaimedTask, "Complete a claimed task", {
  body: "large",
  nullIsAbsent: true,
});
