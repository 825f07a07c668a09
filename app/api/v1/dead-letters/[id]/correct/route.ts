import { correctPayload } from "@/lib/dead-letters/correct-payload";
import { route } from "@/lib/http/route";

export const POST = route(correctPayload, "Replay a dead letter with a corrected payload", {
  status: 201,
  body: "large",
});
