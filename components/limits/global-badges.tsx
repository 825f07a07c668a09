import { Globe, TriangleAlert } from "lucide-react";
import { Badge } from "@/components/ui/badge";

/** Marks limits that are global, and names the regions that escape any of them. */
export function GlobalBadges({ parts }: { parts: ({ absent: string[] } | undefined)[] }) {
  const absent = new Set(parts.flatMap((part) => part?.absent ?? []));
  return (
    parts.some(Boolean) && (
      <span className="inline-flex flex-wrap gap-1 align-middle">
        <Badge label="Global" tone="neutral" icon={Globe} />
        {[...absent].map((region) => (
          <Badge key={region} label={`Not global in ${region}`} tone="warn" icon={TriangleAlert} />
        ))}
      </span>
    )
  );
}
