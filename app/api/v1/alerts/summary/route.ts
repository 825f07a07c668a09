import { summariseAlerts } from "@/lib/alerts/summarise-alerts";
import { route } from "@/lib/http/route";

export const GET = route(summariseAlerts, "Count firing alerts, and say whether alerting works");
