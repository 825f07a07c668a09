import { testDestination } from "@/lib/alerts/destinations/test-destination";
import { route } from "@/lib/http/route";

export const POST = route(testDestination, "Send a test message", { status: 202 });
