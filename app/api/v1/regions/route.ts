import { route } from "@/lib/http/route";
import { listRegions } from "@/lib/regions/list-regions";

export const GET = route(listRegions, "List the regions, each with its verdict");
