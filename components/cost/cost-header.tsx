import { usePathname } from "next/navigation";
import type { ComponentProps } from "react";
import { withSearch } from "@/components/data/paths";
import { Link } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { DEFAULT_WINDOW } from "@/lib/cost/report/report.contract";
import { useCostFilters } from "./use-cost";

const PAGES = [
  { href: "/cost", label: "Report" },
  { href: "/cost/compare", label: "Compare" },
  { href: "/cost/prices", label: "Prices" },
];

export function CostHeader(props: ComponentProps<typeof PageHeader>) {
  const path = usePathname();
  const [{ window, ...scope }] = useCostFilters();
  const kept = { ...scope, window: window === DEFAULT_WINDOW ? null : window };
  return (
    <>
      <nav
        aria-label="Cost pages"
        className="flex h-9 self-start rounded-lg border border-edge bg-surface p-0.5"
      >
        {PAGES.map(({ href, label }) => (
          <Link
            key={href}
            href={withSearch(href, kept)}
            aria-current={href === path ? "page" : undefined}
            className="flex items-center rounded-md px-3 font-medium text-muted hover:text-ink aria-[current]:bg-accent-wash aria-[current]:text-accent"
          >
            {label}
          </Link>
        ))}
      </nav>
      <PageHeader {...props} />
    </>
  );
}
