import { route } from "@/lib/http/route";
import { listTimeline } from "@/lib/timeline/list-timeline";

export const GET = route(listTimeline, "List alerts, controls, replays and policy changes");
