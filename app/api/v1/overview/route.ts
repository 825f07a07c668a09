import { route } from "@/lib/http/route";
import { getOverview } from "@/lib/metrics/get-overview";

export const GET = route(getOverview);
