import { route } from "@/lib/http/route";
import { listReplays } from "@/lib/replays/list-replays";
import { startReplay } from "@/lib/replays/start-replay";

export const GET = route(listReplays, "List replays");

export const POST = route(startReplay, "Replay dead letters", { status: 201, body: "ids" });
