import { route } from "@/lib/http/route";
import { resumeReplay } from "@/lib/replays/stop-and-resume";

export const POST = route(resumeReplay, "Resume a halted or stopped replay");
