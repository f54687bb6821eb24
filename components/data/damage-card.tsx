import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { describeLosses, isLoss, locateDamage } from "@/lib/data/damage-words";
import type { Damage } from "@/lib/store/damage";

export function DamageCard({ damage }: { damage: readonly Damage[] }): ReactNode {
  if (damage.length === 0) return null;
  return (
    <Card
      id="damage"
      title="Set aside"
      note="Turnlog never deletes these files. They may hold user ids, which an erasure does not reach."
    >
      <ul>
        {damage.map((each) => (
          <li key={locateDamage(each)} className="space-y-1.5 border-t py-2.5">
            <p className="flex flex-wrap items-center gap-2">
              <Badge tone={isLoss(each) ? "critical" : "info"}>{isLoss(each) ? "Missing" : "Nothing lost"}</Badge>
              {isLoss(each) ? describeLosses([each]) : "What it held is made again"}
            </p>
            <p className="wrap-anywhere font-mono text-muted text-xs">{locateDamage(each)}</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}
