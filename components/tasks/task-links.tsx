import Link from "next/link";
import { queuePath, taskPath } from "@/components/data/paths";

/** Shows both ends of the id, since time-ordered ids all begin alike. */
export function TaskLink({ id }: { id: string }) {
  return (
    <Link
      href={taskPath(id)}
      prefetch={false}
      title={id}
      className="font-mono text-[0.8125rem] whitespace-nowrap text-accent link"
    >
      {id.slice(0, 8)}…{id.slice(-4)}
    </Link>
  );
}

export function QueueLink({ name }: { name: string }) {
  return (
    <Link href={queuePath(name)} prefetch={false} title={name} className="block truncate link">
      <bdi>{name}</bdi>
    </Link>
  );
}
