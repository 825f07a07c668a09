import { useLive } from "@/components/data/use-live";
import type { Alert } from "@/lib/alerts/alert.contract";
import type { List } from "@/lib/core/wire.contract";
import { AlertList } from "./alert-list";

export function QueueAlerts({ queue }: { queue: string }) {
  const { items = [] } = useLive<List<Alert>>("/v1/alerts", { queue }).data ?? {};
  // The last answer stays until the next arrives, and may be another queue's.
  const own = items.filter((alert) => alert.queue === queue);
  return <AlertList key={queue} label="Open alerts" alerts={own} brief />;
}
