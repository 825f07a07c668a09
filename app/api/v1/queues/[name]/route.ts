import { route } from "@/lib/http/route";
import { updateQueue } from "@/lib/policy/update-queue";

export const PATCH = route(updateQueue, "Change a queue's class or wait target");
