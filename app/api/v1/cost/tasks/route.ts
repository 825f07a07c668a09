import { rankTasks } from "@/lib/cost/report/rank-tasks";
import { route } from "@/lib/http/route";

export const GET = route(rankTasks, "List the dearest and the most retried tasks");
