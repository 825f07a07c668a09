import { countDeadLetters } from "@/lib/dead-letters/count-dead-letters";
import { route } from "@/lib/http/route";

export const GET = route(countDeadLetters, "Count the dead letters that a search finds");
