import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface Props {
  icon: LucideIcon;
  title: string;
  /** What to do next. */
  children: ReactNode;
  action?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, action }: Props) {
  return (
    <div className="flex flex-col items-center gap-2 card px-6 py-14 text-center">
      <Icon aria-hidden className="mb-1 size-7 text-muted" strokeWidth={1.5} />
      <p className="text-base font-medium">{title}</p>
      <p className="max-w-md wrap-anywhere text-muted">{children}</p>
      {action && <div className="mt-2">{action}</div>}
    </div>
  );
}
