import { eraseDeadLetter } from "@/lib/dead-letters/erase-dead-letter";
import { route } from "@/lib/http/route";

export const POST = route(eraseDeadLetter, "Erase a dead letter");
