import { lazy, Suspense, use } from "react";
import { HasRegions } from "@/components/shell/session";

const Regions = lazy(async () => ({ default: (await import("./regions")).Regions }));

/** With no regions, nothing is loaded or asked for. */
export function RegionStrip() {
  return (
    use(HasRegions) && (
      <div className="flex min-h-16 flex-col gap-4">
        <Suspense>
          <Regions />
        </Suspense>
      </div>
    )
  );
}
