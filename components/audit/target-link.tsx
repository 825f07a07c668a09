import { classPath, queuePath, taskPath } from "@/components/data/paths";
import { Link } from "@/components/ui/link";

const PAGES: Record<string, (target: string) => string> = {
  queue: queuePath,
  class: classPath,
  task: taskPath,
  policy: () => "/policy",
};

/** What an audit entry or a timeline event is about, linked where it has a page. */
export function TargetLink({ targetKind, target }: { targetKind: string; target: string }) {
  const href = PAGES[targetKind]?.(target);
  const name = <bdi className="text-ink">{target}</bdi>;
  return (
    <>
      <span className="text-muted">{targetKind}</span>{" "}
      {href ? (
        <Link href={href} className="link underline">
          {name}
        </Link>
      ) : (
        name
      )}
    </>
  );
}
