import { route } from "@/lib/http/route";
import { getSeries } from "@/lib/metrics/get-series";

export const GET = route(getSeries, "Get the metrics over time");
