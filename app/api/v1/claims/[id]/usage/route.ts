import { recordClaimUsage } from "@/lib/claims/remote/report-on-claim";
import { route } from "@/lib/http/route";

export const POST = route(recordClaimUsage, "Record what one call used", {
  body: "large",
  nullIsAbsent: true,
});
