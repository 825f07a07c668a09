import { createControl } from "@/lib/controls/create-control";
import { listControls } from "@/lib/controls/list-controls";
import { route } from "@/lib/http/route";

export const GET = route(listControls);
export const POST = route(createControl, { status: 201 });
