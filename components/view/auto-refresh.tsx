"use client";

import { useAutoRefresh } from "./use-auto-refresh";

/** Refreshes the page for as long as it is on it. */
export function AutoRefresh({ every }: { every: number }): null {
  useAutoRefresh(every);
  return null;
}
