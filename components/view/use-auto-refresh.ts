import { useRouter } from "next/navigation";
import { useEffect, useTransition } from "react";

/** Waits for each refresh before timing the next, and rests while the tab is hidden. */
export function useAutoRefresh(every: number | undefined): void {
  const router = useRouter();
  const [refreshing, startTransition] = useTransition();
  useEffect(() => {
    if (!every || refreshing) return;
    const timer = setInterval(() => document.hidden || startTransition(() => router.refresh()), every);
    return () => clearInterval(timer);
  }, [every, refreshing, router]);
}
