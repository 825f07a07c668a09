import { route } from "@/lib/http/route";
import { listWorkers } from "@/lib/workers/list-workers";

export const GET = route(listWorkers, "List the workers");
