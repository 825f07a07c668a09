import { route } from "@/lib/http/route";
import { previewDrop } from "@/lib/ladder/preview-drop";

export const GET = route(previewDrop, "Count the waiting tasks that a drop would cancel");
