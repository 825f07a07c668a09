import { listNotes } from "@/lib/dead-letters/list-notes";
import { route } from "@/lib/http/route";

export const GET = route(listNotes, "List the notes on a cause or a task");
