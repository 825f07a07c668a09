import { previewControl } from "@/lib/controls/preview-control";
import { route } from "@/lib/http/route";

export const GET = route(previewControl, "See what a control would affect");
