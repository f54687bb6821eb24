import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { QuietLink } from "./link";

export interface PageHeaderProps {
  title: string;
  /** The list that this page was opened from. */
  parent?: { label: string; href: string };
  children?: ReactNode;
}

export function PageHeader({ title, parent, children }: PageHeaderProps): ReactNode {
  return (
    <div className="flex min-h-8 flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <div className="flex min-w-0 flex-wrap items-center gap-x-1 text-xl tracking-tight">
        {parent && (
          <span className="flex shrink-0 items-center gap-1 text-muted">
            <QuietLink href={parent.href}>{parent.label}</QuietLink>
            <ChevronRight size={16} />
          </span>
        )}
        <h1 className="wrap-anywhere font-semibold">{title}</h1>
      </div>
      {children && <div className="flex flex-wrap items-center gap-2 print:hidden">{children}</div>}
    </div>
  );
}
