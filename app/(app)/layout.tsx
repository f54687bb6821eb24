import type { ReactNode } from "react";
import { Navigation } from "@/components/shell/navigation";
import { ConnectionNotice } from "@/components/view/connection";

// A layout is not run again on navigation, so it holds no data and each page authorises for itself.
export default function AppLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="min-h-dvh lg:grid lg:grid-cols-[13rem_minmax(0,1fr)] print:block print:min-h-0">
      <a
        href="#main"
        className="sr-only z-50 rounded-md bg-surface focus:not-sr-only focus:fixed focus:top-2 focus:left-2 focus:p-2"
      >
        Skip to the page
      </a>
      <Navigation />
      <main id="main" className="mx-auto flex w-full max-w-7xl flex-col gap-4 px-3 pt-4 pb-12 sm:px-6 print:p-0">
        <ConnectionNotice />
        {children}
      </main>
    </div>
  );
}
