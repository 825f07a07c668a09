import { healthRoute } from "@/lib/http/public-routes";

export const GET = healthRoute;
