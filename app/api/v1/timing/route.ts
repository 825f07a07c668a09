import { route } from "@/lib/http/route";
import { getTiming } from "@/lib/timing/get-timing";

export const GET = route(getTiming, "Read where one queue's time goes");
