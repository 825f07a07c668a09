import { route } from "@/lib/http/route";
import { listSchedules } from "@/lib/schedules/list-schedules";

export const GET = route(listSchedules, "List the schedules");
