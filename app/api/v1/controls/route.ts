import { createControl } from "@/lib/controls/create-control";
import { listControls } from "@/lib/controls/list-controls";
import { route } from "@/lib/http/route";

export const GET = route(listControls, "List the controls in force");
export const POST = route(createControl, "Pause, shed, or override a limit", { status: 201 });
