import { route } from "@/lib/http/route";
import { listBudgetWarnings } from "@/lib/limits/report/list-budget-warnings";

export const GET = route(
  listBudgetWarnings,
  "List the budgets that are past their warning or spent",
);
