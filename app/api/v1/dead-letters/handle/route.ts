import { recordManualHandling } from "@/lib/dead-letters/close-dead-letters";
import { route } from "@/lib/http/route";

export const POST = route(recordManualHandling, "Close dead letters that were handled by hand", {
  body: "ids",
});
