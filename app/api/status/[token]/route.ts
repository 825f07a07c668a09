import { statusRoute } from "@/lib/http/public-routes";

export const GET = statusRoute;
