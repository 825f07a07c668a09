import { settleReservation } from "@/lib/claims/remote/reserve-for-claim";
import { route } from "@/lib/http/route";

export const POST = route(settleReservation, "Say how a reserved call went", {
  nullIsAbsent: true,
});
