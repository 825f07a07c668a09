import { listDeadLetters } from "@/lib/dead-letters/list-dead-letters";
import { route } from "@/lib/http/route";

export const GET = route(listDeadLetters, "List dead letters");
