import { route } from "@/lib/http/route";
import { listHolders } from "@/lib/limits/holders/list-holders";

export const GET = route(listHolders, "List the running tasks that hold a cap");
