import { getCost } from "@/lib/cost/report/get-cost";
import { route } from "@/lib/http/route";

export const GET = route(
  getCost,
  "Report cost over time and by class, queue, model, owner or version",
);
