import { startReplay } from "@/lib/dead-letters/start-replay";
import { route } from "@/lib/http/route";

export const POST = route(startReplay, "Replay dead letters", { status: 201 });
