import type { ReactNode } from "react";

/** A name from the logs, which may be absent or very long. */
export function Name({ children }: { children: string | null | undefined }): ReactNode {
  if (!children) return <span className="text-muted italic">none</span>;
  return <bdi className={children.length > 16 ? "wrap-anywhere" : "whitespace-nowrap"}>{children}</bdi>;
}
