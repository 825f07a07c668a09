import { acknowledgeAlert } from "@/lib/alerts/acknowledge-alert";
import { route } from "@/lib/http/route";

export const POST = route(acknowledgeAlert, "Acknowledge an alert");
