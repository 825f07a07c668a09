import { getMonth } from "@/lib/cost/report/get-month";
import { route } from "@/lib/http/route";

export const GET = route(getMonth, "Report the month to date, and project it against budgets");
