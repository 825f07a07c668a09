import { route } from "@/lib/http/route";
import { getLimits } from "@/lib/limits/report/get-limits";

export const GET = route(getLimits, "Read use against every limit, and each queue's bottleneck");
