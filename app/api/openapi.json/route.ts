import { limitAddress } from "@/lib/http/limit-rate";
import { describeApi, type RouteModule } from "@/lib/http/openapi";
import { respond } from "@/lib/http/respond";

const routes = import.meta.glob<RouteModule>("../v1/**/route.ts", { eager: true });

export function GET(request: Request) {
  return respond(() => limitAddress(request).then(() => describeApi(routes)));
}
