import type { ReactNode } from "react";
import { QuietLink } from "@/components/ui/link";
import { count } from "@/lib/text/figures";

/** A number of turns that leads to them. */
export function CountLink({ turns, href }: { turns: number; href: string }): ReactNode {
  return turns === 0 ? <span className="text-muted">0</span> : <QuietLink href={href}>{count(turns)}</QuietLink>;
}
