import { triageDeadLetter } from "@/lib/dead-letters/set-triage";
import { route } from "@/lib/http/route";

export const PATCH = route(
  triageDeadLetter,
  "Give a dead letter an owner, a review date or a note",
);
