import type { ReactNode } from "react";
import { PlainLink } from "@/components/ui/link";
import { hrefOf, sharedPart } from "@/components/view/address";

const TABS = [
  { path: "/cost", label: "Spend" },
  { path: "/cost/statement", label: "Statement" },
  { path: "/cost/budgets", label: "Budgets" },
] as const;

interface CostTabsProps {
  query: URLSearchParams;
  current: (typeof TABS)[number]["path"];
  /** Shown at the other end of the row. */
  children?: ReactNode;
}

/** The pages about money. The filters and the zone follow from one to the next, but each has its own time. */
export function CostTabs({ query, current, children }: CostTabsProps): ReactNode {
  const hrefTo = (path: string): string =>
    path === current
      ? hrefOf(path, query)
      : hrefOf(path, sharedPart(query), { from: null, to: null, group_by: null, refresh: null, markers: null });
  return (
    <div className="flex flex-wrap-reverse items-start justify-between gap-x-6 border-b print:hidden">
      <nav aria-label="Cost pages" className="-mb-px flex gap-5">
        {TABS.map(({ path, label }) => (
          <PlainLink
            key={path}
            href={hrefTo(path)}
            aria-current={path === current && "page"}
            className="border-transparent border-b-2 py-2 font-medium text-muted hover:text-ink aria-[current=page]:border-accent aria-[current=page]:text-accent"
          >
            {label}
          </PlainLink>
        ))}
      </nav>
      {children}
    </div>
  );
}
