import Link from "next/link";
import { usePathname } from "next/navigation";
import { useCan } from "./session";

const SECTIONS = [
  { href: "/", label: "Overview", covers: /^\/($|queues|classes)/ },
  { href: "/tasks", label: "Tasks", covers: /^\/tasks/ },
  { href: "/dead-letters", label: "Dead letters", covers: /^\/dead-letters/ },
  { href: "/audit", label: "Audit log", covers: /^\/audit/ },
];
const ACCESS = { href: "/users", label: "Users", covers: /^\/users/ };

export function Navigation() {
  const path = usePathname();
  const sections = useCan("manageAccess") ? [...SECTIONS, ACCESS] : SECTIONS;
  return (
    <nav
      aria-label="Sections"
      className="flex gap-4 overflow-x-auto max-md:order-last max-md:w-full md:flex-1 md:gap-5"
    >
      {sections.map(({ href, label, covers }) => (
        <Link
          key={href}
          href={href}
          aria-current={covers.test(path) ? "page" : undefined}
          className="flex h-10 items-center border-y-2 border-transparent font-medium whitespace-nowrap text-muted -outline-offset-2 hover:text-ink aria-[current]:border-accent aria-[current]:border-t-transparent aria-[current]:text-ink md:h-12"
        >
          {label}
        </Link>
      ))}
    </nav>
  );
}
