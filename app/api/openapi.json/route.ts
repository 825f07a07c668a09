import { describeApi, type RouteModule } from "@/lib/http/openapi";

const routes = import.meta.glob<RouteModule>("../v1/**/route.ts", { eager: true });

export function GET() {
  return Response.json(describeApi(routes));
}
