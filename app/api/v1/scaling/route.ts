import { route } from "@/lib/http/route";
import { getScaling } from "@/lib/scaling/get-scaling";

export const GET = route(getScaling, "Read how many workers each queue and class should have");
