import { getReplay } from "@/lib/replays/get-replay";
import { route } from "@/lib/http/route";

export const GET = route(getReplay, "Follow a replay");
