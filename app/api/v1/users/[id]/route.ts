import { changeRole } from "@/lib/auth/change-role";
import { removeUser } from "@/lib/auth/remove-user";
import { route } from "@/lib/http/route";

export const PATCH = route(changeRole, "Change a user's role or classes");
export const DELETE = route(removeUser, "Remove a user");
