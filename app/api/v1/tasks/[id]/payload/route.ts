import { route } from "@/lib/http/route";
import { getPayload } from "@/lib/tasks/get-payload";

export const GET = route(getPayload);
