import type { ReactNode } from "react";
import { Meter } from "@/components/charts/meter";
import { Swatch } from "@/components/ui/badge";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { CountLink } from "@/components/view/count-link";
import type { View } from "@/components/view/view";
import type { Recovery } from "@/lib/queries/recovery";
import { counted, percent } from "@/lib/text/figures";

const FATES = [
  {
    only: "undelivered",
    label: "Undelivered",
    meaning: "The user got no whole reply.",
    color: "var(--color-critical)",
  },
  {
    only: "recovered",
    label: "Recovered by a retry",
    meaning: "A later attempt was delivered.",
    color: "var(--color-good)",
  },
  {
    only: "broke_again",
    label: "Retried in vain",
    meaning: "The retry broke too, and is counted itself.",
    color: "var(--color-aborted)",
  },
] as const;

export function RecoveryCard({ view, fate }: { view: View; fate: Recovery }): ReactNode {
  if (fate.broken === 0) {
    return (
      <Card title="Did a retry make it good?">
        <Nothing>No turn was truncated, starved or empty.</Nothing>
      </Card>
    );
  }
  return (
    <Card
      title="Did a retry make it good?"
      note={`${counted(fate.broken, "turn was", "turns were")} truncated, starved or empty.`}
    >
      <Meter className="h-3" parts={FATES.map(({ only, color }) => ({ share: fate[only] / fate.broken, color }))} />
      <ul className="divide-y">
        {FATES.map(({ only, label, meaning, color }) => (
          <li key={only} className="flex items-baseline gap-2 py-2.5">
            <Swatch color={color} />
            <span className="grow">
              <span className="block font-medium">{label}</span>
              <span className="text-muted text-xs">{meaning}</span>
            </span>
            <span className="text-right tabular-nums">
              <span className="block font-medium">
                <CountLink turns={fate[only]} href={view.link("/turns", { only })} />
              </span>
              <span className="text-muted text-xs">{percent(fate[only] / fate.broken)}</span>
            </span>
          </li>
        ))}
      </ul>
      {fate.undelivered === fate.broken && (
        <p className="text-muted text-xs">
          A retry is seen only if its calls share a <Code>request_id</Code> and count their <Code>attempt</Code>.
        </p>
      )}
    </Card>
  );
}
