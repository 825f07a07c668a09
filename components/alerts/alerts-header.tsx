import { usePathname } from "next/navigation";
import type { ReactNode } from "react";
import { useCan } from "@/components/shell/session";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";

const PAGES = [
  { href: "/alerts", label: "Alerts" },
  { href: "/alerts/silences", label: "Silences" },
  { href: "/alerts/rules", label: "Rules" },
];
const DESTINATIONS = { href: "/alerts/destinations", label: "Destinations" };

export function AlertsHeader({
  title,
  about,
  children,
}: {
  title: string;
  about: string;
  children?: ReactNode;
}) {
  const path = usePathname();
  const pages = useCan("manageAlerts") ? [...PAGES, DESTINATIONS] : PAGES;
  return (
    <>
      <nav
        aria-label="Alert pages"
        className="flex h-9 self-start rounded-lg border border-edge bg-surface p-0.5"
      >
        {pages.map(({ href, label }) => (
          <Link
            key={href}
            href={href}
            aria-current={href === path ? "page" : undefined}
            className="flex items-center rounded-md px-3 font-medium text-muted hover:text-ink aria-[current]:bg-accent-wash aria-[current]:text-accent"
          >
            {label}
          </Link>
        ))}
      </nav>
      <PageHeader title={title} about={about}>
        {children}
      </PageHeader>
    </>
  );
}
