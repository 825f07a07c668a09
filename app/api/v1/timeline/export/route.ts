import { route } from "@/lib/http/route";
import { exportTimeline } from "@/lib/timeline/export-timeline";

export const GET = route(exportTimeline, "Export the timeline as Markdown", {
  fileTypes: ["text/markdown"],
});
