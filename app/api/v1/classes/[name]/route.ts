import { route } from "@/lib/http/route";
import { updateClass } from "@/lib/policy/update-class";

export const PATCH = route(updateClass, "Change a class's policy");
