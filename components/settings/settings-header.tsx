import clsx from "clsx";
import type { ReactNode } from "react";
import { PlainLink } from "@/components/ui/link";
import { PageHeader } from "@/components/ui/page-header";
import { currentCaller } from "@/components/view/visit";
import { may, type Permission } from "@/lib/auth/roles";

const TABS: { path: string; label: string; needs: Permission }[] = [
  { path: "/settings", label: "Account", needs: "read" },
  { path: "/settings/people", label: "People", needs: "admin" },
  { path: "/settings/keys", label: "Keys", needs: "admin" },
  { path: "/settings/prices", label: "Prices", needs: "admin" },
  { path: "/settings/thresholds", label: "Thresholds", needs: "admin" },
  { path: "/settings/data", label: "Data", needs: "admin" },
  { path: "/settings/status", label: "Status", needs: "admin" },
  { path: "/settings/changes", label: "Changes", needs: "admin" },
];

export async function SettingsHeader({ path }: { path: string }): Promise<ReactNode> {
  const caller = await currentCaller("read");
  return (
    <>
      <PageHeader title="Settings" />
      <nav aria-label="Settings" className="flex flex-wrap gap-x-5 border-b">
        {TABS.filter(({ needs }) => may(caller, needs)).map((tab) => (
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
