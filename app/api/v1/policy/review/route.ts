import { route } from "@/lib/http/route";
import { reviewPolicy } from "@/lib/policy/file/review-policy";

export const POST = route(reviewPolicy, "Say what applying a spillway.yaml would change", {
  body: "large",
});
