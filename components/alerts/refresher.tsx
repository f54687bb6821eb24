"use client";

import type { ReactNode } from "react";
import { useAutoRefresh } from "@/components/view/use-auto-refresh";
import { SECOND } from "@/lib/time/units";

/** Keeps the results current, and more closely while a message is on its way. */
export function Refresher({ soon }: { soon: boolean }): ReactNode {
  useAutoRefresh(soon ? 3 * SECOND : 10 * SECOND);
  return null;
}
