import { route } from "@/lib/http/route";
import { releasePlaces } from "@/lib/limits/holders/release-places";

export const POST = route(releasePlaces, "Stop counting running tasks toward caps");
