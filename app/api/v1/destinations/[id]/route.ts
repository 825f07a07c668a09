import { removeDestination } from "@/lib/alerts/destinations/remove-destination";
import { route } from "@/lib/http/route";

export const DELETE = route(removeDestination, "Remove a destination");
