import { createToken } from "@/lib/auth/create-token";
import { listTokens } from "@/lib/auth/list-tokens";
import { route } from "@/lib/http/route";

export const GET = route(listTokens, "List the API tokens");
export const POST = route(createToken, "Create an API token", { status: 201 });
