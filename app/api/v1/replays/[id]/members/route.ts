import { route } from "@/lib/http/route";
import { listMembers } from "@/lib/replays/list-members";

export const GET = route(listMembers, "List the set of a replay");
