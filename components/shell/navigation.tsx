import clsx from "clsx";
import Link from "next/link";
import { usePathname } from "next/navigation";
import { useLive } from "@/components/data/use-live";
import { TONES } from "@/components/ui/tones";
import type { ActionCount } from "@/lib/actions/action.contract";
import { formatCount } from "@/lib/core/words";
import { useCan } from "./session";

const SECTIONS = [
  { href: "/", label: "Overview", covers: /^\/($|queues|classes)/ },
  { href: "/actions", label: "Needs action", covers: /^\/actions/ },
  { href: "/tasks", label: "Tasks", covers: /^\/tasks/ },
  { href: "/dead-letters", label: "Dead letters", covers: /^\/dead-letters/ },
  { href: "/limits", label: "Limits", covers: /^\/limits/ },
  { href: "/workers", label: "Workers", covers: /^\/workers/ },
  { href: "/schedules", label: "Schedules", covers: /^\/schedules/ },
  { href: "/policy", label: "Policy", covers: /^\/policy/ },
  { href: "/audit", label: "Audit log", covers: /^\/audit/ },
];
const ACCESS = { href: "/users", label: "Users", covers: /^\/users/ };

/** On a phone it wraps: a strip that scrolls would hide half of the sections. */
export function Navigation() {
  const path = usePathname();
  const sections = useCan("manageAccess") ? [...SECTIONS, ACCESS] : SECTIONS;
  return (
    <nav
      aria-label="Sections"
      className="flex flex-wrap gap-x-3 max-xl:order-last max-xl:w-full sm:gap-x-5 xl:flex-1 xl:gap-x-4 2xl:gap-x-5"
    >
      {sections.map(({ href, label, covers }) => (
        <Link
          key={href}
          href={href}
          aria-current={covers.test(path) ? "page" : undefined}
          className="flex h-9 items-center gap-1.5 border-y-2 border-transparent font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:border-t-transparent aria-[current]:text-ink xl:h-12"
        >
          {label} {href === "/actions" && <PendingCount />}
        </Link>
      ))}
    </nav>
  );
}

/** It keeps its room at zero, so that the links after it hold still. */
function PendingCount() {
  const pending = useLive<ActionCount>("/v1/actions/count").data?.pending;
  return (
    <span
      className={clsx(
        "h-5 min-w-6 rounded-full px-1 text-center text-xs leading-5",
        TONES[pending ? "warn" : "neutral"],
      )}
    >
      {pending !== undefined && formatCount(pending)}
    </span>
  );
}
