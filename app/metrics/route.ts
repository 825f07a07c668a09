import { route } from "@/lib/http/route";
import { EXPOSITION_TYPE, exportMetrics } from "@/lib/prometheus/export-metrics";

export const GET = route(exportMetrics, "Read the metrics for Prometheus", {
  fileTypes: [EXPOSITION_TYPE],
});
