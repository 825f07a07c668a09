import { endSilence } from "@/lib/alerts/silences/end-silence";
import { route } from "@/lib/http/route";

export const DELETE = route(endSilence, "End a silence");
