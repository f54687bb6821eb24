"use client";

import type { ReactNode } from "react";
import { Input } from "@/components/ui/form";
import { Progress } from "@/components/ui/progress";
import { useAddress } from "./use-address";

/** Sets the page's `search` parameter. */
export function SearchBox({ label }: { label: string }): ReactNode {
  const { query, change, pending } = useAddress();
  const search = query.get("search") ?? "";
  return (
    <form action={(form) => change({ search: String(form.get("search")).trim() || null })} className="w-56">
      <Input name="search" type="search" aria-label={label} placeholder={label} defaultValue={search} />
      <Progress pending={pending} />
    </form>
  );
}
