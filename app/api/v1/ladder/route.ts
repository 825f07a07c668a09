import { route } from "@/lib/http/route";
import { getLadder } from "@/lib/ladder/get-ladder";

export const GET = route(getLadder, "See the shed ladder and the admission limits");
