import { addUser } from "@/lib/auth/add-user";
import { listUsers } from "@/lib/auth/list-users";
import { route } from "@/lib/http/route";

export const GET = route(listUsers, "List the users");
export const POST = route(addUser, "Add a user", { status: 201 });
