import clsx from "clsx";
import type { ReactNode } from "react";
import type { Outcome } from "@/lib/records/outcome";
import { TONES, type Tone } from "./tone";

const PILL = "inline-flex items-center gap-1 whitespace-nowrap rounded-full border px-2 py-0.5 font-medium text-xs";

export function Badge({ tone, children }: { tone?: Tone; children: ReactNode }): ReactNode {
  if (!tone) return <span className={clsx(PILL, "text-muted")}>{children}</span>;
  const { icon: Icon, text, tint } = TONES[tone];
  return (
    <span className={clsx(PILL, text, tint)}>
      <Icon size={12} />
      {children}
    </span>
  );
}

export function outcomeColor(outcome: Outcome): string {
  return `var(--color-${outcome})`;
}

export function Swatch({ color }: { color: string }): ReactNode {
  return <span className="inline-block size-2.5 shrink-0 rounded-xs" style={{ background: color }} />;
}

export function OutcomeLabel({ outcome }: { outcome: Outcome }): ReactNode {
  return (
    <span className="inline-flex items-center gap-1.5 whitespace-nowrap">
      <Swatch color={outcomeColor(outcome)} />
      {outcome.replace("_", " ")}
    </span>
  );
}
