import clsx from "clsx";
import type { ReactNode } from "react";
import { PlainLink } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";

const TABS = [
  { path: "/settings", label: "Keys" },
  { path: "/settings/prices", label: "Prices" },
  { path: "/settings/thresholds", label: "Thresholds" },
  { path: "/settings/data", label: "Data" },
  { path: "/settings/status", label: "Status" },
];

export function SettingsHeader({ path }: { path: string }): ReactNode {
  return (
    <>
      <PageHeader title="Settings" />
      <nav aria-label="Settings" className="flex flex-wrap gap-x-5 border-b">
        {TABS.map((tab) => (
          <PlainLink
            key={tab.path}
            href={tab.path}
            aria-current={tab.path === path ? "page" : undefined}
            className={clsx(
              "-mb-px border-b-2 py-2 font-medium",
              tab.path === path ? "border-accent text-accent" : "border-transparent text-muted hover:text-ink",
            )}
          >
            {tab.label}
          </PlainLink>
        ))}
      </nav>
    </>
  );
}
