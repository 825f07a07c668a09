import { listCauses } from "@/lib/dead-letters/list-causes";
import { route } from "@/lib/http/route";

export const GET = route(listCauses, "List the causes of dead letters");
