import { route } from "@/lib/http/route";
import { stopReplay } from "@/lib/replays/stop-and-resume";

export const POST = route(stopReplay, "Stop a replay");
