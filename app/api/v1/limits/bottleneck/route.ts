import { route } from "@/lib/http/route";
import { getBottleneck } from "@/lib/limits/report/get-bottleneck";

export const GET = route(getBottleneck, "Read one queue's bottleneck");
