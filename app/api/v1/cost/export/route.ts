import { exportCost } from "@/lib/cost/report/export-cost";
import { route } from "@/lib/http/route";

export const GET = route(exportCost, "Export cost as CSV", { fileTypes: ["text/csv"] });
