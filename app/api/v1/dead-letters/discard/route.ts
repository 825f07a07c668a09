import { discardDeadLetters } from "@/lib/dead-letters/close-dead-letters";
import { route } from "@/lib/http/route";

export const POST = route(discardDeadLetters, "Discard dead letters", { body: "ids" });
