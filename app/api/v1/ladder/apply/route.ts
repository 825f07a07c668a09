import { route } from "@/lib/http/route";
import { applyRung } from "@/lib/ladder/apply-rung";

export const POST = route(applyRung, "Apply the next rung of the ladder", { status: 201 });
