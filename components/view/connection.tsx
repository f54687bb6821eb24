"use client";

import { usePathname } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { ToneIcon } from "@/components/ui/tone";
import { SECOND } from "@/lib/time/units";

const CHECKED = "turnlog:connection";

/** Whether the server answers. The notice hears of it too. */
export async function checkConnection(): Promise<boolean> {
  const response = await fetch("/api/health", { signal: AbortSignal.timeout(10 * SECOND) }).catch(() => undefined);
  const isUp = response?.ok ?? false;
  dispatchEvent(new CustomEvent(CHECKED, { detail: isUp }));
  return isUp;
}

/** A page that has stopped refreshing must not pass for a current one. */
export function ConnectionNotice(): ReactNode {
  const path = usePathname();
  const [lostOn, setLostOn] = useState<string>();
  useEffect(() => {
    const note = (event: Event): void => setLostOn((event as CustomEvent<boolean>).detail ? undefined : path);
    addEventListener(CHECKED, note);
    return () => removeEventListener(CHECKED, note);
  }, [path]);
  if (lostOn !== path) return null;
  return (
    <p
      role="alert"
      className="sticky top-2 z-30 flex gap-2 rounded-lg border border-edge bg-surface px-3 py-2 shadow-lg"
    >
      <ToneIcon tone="warning" className="mt-0.5" />
      Turnlog cannot be reached, so this page is out of date. It keeps trying.
    </p>
  );
}
