import { useRouter } from "next/navigation";
import { useEffect, useTransition } from "react";
import { checkConnection } from "./connection";

/** Waits for each refresh before timing the next, and rests while the tab is hidden. */
export function useAutoRefresh(every: number | undefined): void {
  const router = useRouter();
  const [refreshing, startTransition] = useTransition();
  useEffect(() => {
    if (!every || refreshing) return;
    // When a refresh fails the router reloads the page, which would leave the browser's error in its place.
    const refresh = async (): Promise<void> => {
      if (await checkConnection()) startTransition(() => router.refresh());
    };
    const timer = setInterval(() => document.hidden || startTransition(refresh), every);
    return () => clearInterval(timer);
  }, [every, refreshing, router]);
}
