"use client";

import clsx from "clsx";
import {
  Bell,
  Cable,
  CircleDollarSign,
  FileText,
  GitCompareArrows,
  LayoutDashboard,
  List,
  LogOut,
  type LucideIcon,
  Menu,
  MessagesSquare,
  Ruler,
  Scissors,
  Settings,
  TriangleAlert,
  X,
} from "lucide-react";
import Link from "next/link";
import { usePathname, useSearchParams } from "next/navigation";
import { type ReactNode, useState } from "react";
import { LinkProgress } from "@/components/ui/progress";
import { hrefOf, sharedPart } from "@/components/view/address";
import { Logo } from "./logo";

interface Destination {
  path: string;
  label: string;
  icon: LucideIcon;
}

/** The pages of a section that `follows` keep the range and filters of the last such page. */
const SECTIONS: { follows: boolean; pages: Destination[] }[] = [
  {
    follows: true,
    pages: [
      { path: "/", label: "Overview", icon: LayoutDashboard },
      { path: "/findings", label: "Findings", icon: TriangleAlert },
      { path: "/compare", label: "Compare", icon: GitCompareArrows },
    ],
  },
  {
    follows: true,
    pages: [
      { path: "/truncation", label: "Truncation", icon: Scissors },
      { path: "/windows", label: "Windows", icon: Ruler },
      { path: "/cost", label: "Cost", icon: CircleDollarSign },
      { path: "/sessions", label: "Sessions", icon: MessagesSquare },
      { path: "/turns", label: "Turns", icon: List },
    ],
  },
  {
    follows: false,
    pages: [
      { path: "/incidents", label: "Incidents", icon: FileText },
      { path: "/alerts", label: "Alerts", icon: Bell },
      { path: "/sources", label: "Sources", icon: Cable },
      { path: "/settings", label: "Settings", icon: Settings },
    ],
  },
];

const ITEM = "flex w-full items-center gap-2.5 rounded-md px-2.5 py-2.5 lg:py-1.5";
const RESTING = "text-muted hover:bg-sunken hover:text-ink";

const isUnder = (pathname: string, path: string): boolean => pathname === path || pathname.startsWith(`${path}/`);

/** The range, zone and filters of the last page that had them. */
function useCarried(pathname: string): URLSearchParams {
  const shared = sharedPart(useSearchParams());
  // A click on a rate sets these to list its turns. On any other page they would make that rate 100%.
  if (isUnder(pathname, "/turns")) for (const name of ["outcome", "stop_reason"]) shared.delete(name);
  const [carried, setCarried] = useState("");
  const hasOwn = !SECTIONS.some(({ follows, pages }) => !follows && pages.some(({ path }) => isUnder(pathname, path)));
  if (hasOwn && carried !== shared.toString()) setCarried(shared.toString());
  return new URLSearchParams(carried);
}

export function Navigation(): ReactNode {
  const pathname = usePathname();
  const shared = useCarried(pathname);
  const [open, setOpen] = useState(false);

  return (
    <header className="border-b bg-surface lg:border-r lg:border-b-0 print:hidden">
      <div className="flex flex-col lg:sticky lg:top-0 lg:h-dvh">
        <div className="flex items-center justify-between px-3 py-2 lg:px-5 lg:py-4">
          <Link href={hrefOf("/", shared)} prefetch={false}>
            <Logo />
          </Link>
          <button
            type="button"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
            className="flex items-center gap-1.5 rounded-md p-2 lg:hidden"
          >
            {open ? <X size={18} /> : <Menu size={18} />}
            Menu
          </button>
        </div>
        <nav
          aria-label="Pages"
          className={clsx("grow flex-col gap-4 overflow-y-auto px-2.5 py-1 pb-3 lg:flex", open ? "flex" : "hidden")}
        >
          {SECTIONS.map(({ follows, pages }) => (
            <ul key={pages[0]?.path} className="space-y-0.5">
              {pages.map(({ path, label, icon: Icon }) => {
                const current = isUnder(pathname, path);
                return (
                  <li key={path}>
                    <Link
                      href={follows ? hrefOf(path, shared) : path}
                      prefetch={false}
                      aria-current={current ? "page" : undefined}
                      onClick={() => setOpen(false)}
                      className={clsx(ITEM, current ? "bg-accent/10 font-medium text-accent" : RESTING)}
                    >
                      <Icon size={16} />
                      {label}
                      <LinkProgress />
                    </Link>
                  </li>
                );
              })}
            </ul>
          ))}
          <form action="/sign-out" method="post" className="mt-auto">
            <button type="submit" className={clsx(ITEM, RESTING)}>
              <LogOut size={16} />
              Sign out
            </button>
          </form>
        </nav>
      </div>
    </header>
  );
}
