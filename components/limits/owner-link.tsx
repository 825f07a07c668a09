import { classPath, queuePath } from "@/components/data/paths";
import { Link } from "@/components/ui/link";

export function OwnerLink({ kind, name }: { kind: "queue" | "class"; name: string }) {
  return (
    <>
      <Link href={(kind === "queue" ? queuePath : classPath)(name)} className="font-medium link">
        <bdi>{name}</bdi>
      </Link>{" "}
      <span className="text-xs text-muted">{kind}</span>
    </>
  );
}
