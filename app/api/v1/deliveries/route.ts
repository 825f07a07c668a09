import { listDeliveries } from "@/lib/alerts/delivery/list-deliveries";
import { route } from "@/lib/http/route";

export const GET = route(listDeliveries, "List the messages sent and waiting");
