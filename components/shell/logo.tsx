import type { ReactNode } from "react";

export function Logo(): ReactNode {
  return (
    <span className="flex items-center gap-2 font-semibold text-base tracking-tight">
      <span className="size-6 bg-[url(/icon.svg)]" />
      Turnlog
    </span>
  );
}
