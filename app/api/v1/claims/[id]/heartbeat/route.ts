import { renewClaim } from "@/lib/claims/remote/report-on-claim";
import { route } from "@/lib/http/route";

export const POST = route(renewClaim, "Keep a claim, and report progress", { nullIsAbsent: true });
