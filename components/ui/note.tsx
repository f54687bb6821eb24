import type { ReactNode } from "react";
import { ToneIcon } from "./tone";

/** Something that the figures below it do not show. */
export function Note({ children }: { children: ReactNode }): ReactNode {
  return (
    <p role="note" className="flex gap-2 rounded-lg border border-edge border-dashed px-3 py-2">
      <ToneIcon tone="blind" className="mt-0.5" />
      <span className="wrap-anywhere min-w-0">{children}</span>
    </p>
  );
}
