import { route } from "@/lib/http/route";
import { getOverview } from "@/lib/metrics/get-overview";

export const GET = route(getOverview, "Get the metrics of every class and queue");
