import { reserveForClaim } from "@/lib/claims/remote/reserve-for-claim";
import { route } from "@/lib/http/route";

export const POST = route(
  reserveForClaim,
  "Reserve room for a call, within budgets and resources",
  {
    nullIsAbsent: true,
  },
);
