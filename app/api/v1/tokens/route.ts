import { createToken } from "@/lib/auth/create-token";
import { listTokens } from "@/lib/auth/list-tokens";
import { route } from "@/lib/http/route";

export const GET = route(listTokens);
export const POST = route(createToken, { status: 201 });
