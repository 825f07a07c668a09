import { revokeToken } from "@/lib/auth/revoke-token";
import { route } from "@/lib/http/route";

export const DELETE = route(revokeToken, "Revoke an API token");
