import { addDestination } from "@/lib/alerts/destinations/add-destination";
import { listDestinations } from "@/lib/alerts/destinations/list-destinations";
import { route } from "@/lib/http/route";

export const GET = route(listDestinations, "List where alerts are sent");
export const POST = route(addDestination, "Add a webhook, Slack or email destination", {
  status: 201,
});
