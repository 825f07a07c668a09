import { route } from "@/lib/http/route";
import { getPolicy } from "@/lib/policy/get-policy";

export const GET = route(getPolicy, "List the classes and queues");
