import { route } from "@/lib/http/route";
import { runSchedule } from "@/lib/schedules/run-schedule";

export const POST = route(runSchedule, "Send a schedule's task now", { status: 201 });
