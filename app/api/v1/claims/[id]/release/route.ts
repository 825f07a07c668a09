import { releaseClaimedTask } from "@/lib/claims/remote/end-claim";
import { route } from "@/lib/http/route";

export const POST = route(releaseClaimedTask, "Give a claimed task back, spending no attempt", {
  nullIsAbsent: true,
});
