import { usePathname, useRouter, useSearchParams } from "next/navigation";
import { useOptimistic, useTransition } from "react";
import { type Changes, hrefOf } from "./address";

export interface Address {
  /** Shows a change at once, so that a second click builds on the first. */
  query: URLSearchParams;
  change(changes: Changes): void;
  pending: boolean;
}

/** The URL holds all of a page's state; this is how a control changes it. */
export function useAddress(): Address {
  const router = useRouter();
  const path = usePathname();
  const [query, showQuery] = useOptimistic<URLSearchParams>(useSearchParams());
  const [pending, startTransition] = useTransition();

  function change(changes: Changes): void {
    const href = hrefOf(path, query, { cursor: null, ...changes });
    startTransition(() => {
      showQuery(new URL(href, location.href).searchParams);
      router.push(href, { scroll: false });
    });
  }
  return { query, change, pending };
}
