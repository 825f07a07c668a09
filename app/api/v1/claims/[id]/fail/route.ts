import { failClaimedTask } from "@/lib/claims/remote/end-claim";
import { route } from "@/lib/http/route";

export const POST = route(failClaimedTask, "Fail a claimed task", { nullIsAbsent: true });
