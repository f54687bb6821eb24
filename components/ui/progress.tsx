"use client";

import { useLinkStatus } from "next/link";
import type { ReactNode } from "react";

/** A bar across the top of the window, for while the next page is on its way. */
export function Progress({ pending }: { pending: boolean }): ReactNode {
  return pending && <span className="fixed inset-x-0 top-0 z-50 h-0.5 animate-pulse bg-accent" />;
}

export function LinkProgress(): ReactNode {
  return <Progress pending={useLinkStatus().pending} />;
}
