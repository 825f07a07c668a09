import { createSilence } from "@/lib/alerts/silences/create-silence";
import { listSilences } from "@/lib/alerts/silences/list-silences";
import { route } from "@/lib/http/route";

export const GET = route(listSilences, "List the silences in force");
export const POST = route(createSilence, "Silence alerts for a time", { status: 201 });
