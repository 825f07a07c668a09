import type { ReactNode } from "react";

interface Props {
  title: string;
  /** What the figures rest on. */
  basis: ReactNode;
  children: ReactNode;
}

export function Panel({ title, basis, children }: Props) {
  return (
    <div className="flex min-w-0 flex-col gap-3 card p-4">
      <div>
        <h3 className="font-medium">{title}</h3>
        <p className="mt-0.5 text-xs text-muted">{basis}</p>
      </div>
      {children}
    </div>
  );
}

/** Stands where figures would be, and says how to get them. */
export function Hint({ children }: { children: ReactNode }) {
  return <p className="rounded-lg bg-sunken px-3 py-2 text-xs text-muted">{children}</p>;
}
