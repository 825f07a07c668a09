import { liftControl } from "@/lib/controls/lift-control";
import { route } from "@/lib/http/route";

export const DELETE = route(liftControl, "Lift a control");
