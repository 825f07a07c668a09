import { listAlerts } from "@/lib/alerts/list-alerts";
import { route } from "@/lib/http/route";

export const GET = route(listAlerts, "List open or resolved alerts");
