import { route } from "@/lib/http/route";
import { getPayload } from "@/lib/tasks/get-payload";

export const GET = route(getPayload, "Get a task's payload and output");
