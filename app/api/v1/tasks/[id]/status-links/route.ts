import { route } from "@/lib/http/route";
import { createStatusLink } from "@/lib/status-links/create-status-link";
import { revokeStatusLinks } from "@/lib/status-links/revoke-status-links";

export const POST = route(createStatusLink, "Create a status link", { status: 201 });
export const DELETE = route(revokeStatusLinks, "Revoke a task's status links");
