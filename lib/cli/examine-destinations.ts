import { MOST_DESTINATIONS } from "@/lib/alerts/destinations/read-destinations";
import { openChannel } from "@/lib/alerts/destinations/stored-channel";
import type { Database } from "@/lib/db/client";
import type { Finding } from "./examine-deployment";

export async function* examineDestinations(database: Database): AsyncGenerator<Finding> {
  const stored = await database.destination.findMany({
    orderBy: { name: "asc" },
    take: MOST_DESTINATIONS,
  });
  for (const { name, channel } of stored) {
    const { problem } = openChannel(channel);
    if (problem !== null) {
      yield ["note", `The destination ${name} gets no alerts. ${problem}`];
    }
  }
}
