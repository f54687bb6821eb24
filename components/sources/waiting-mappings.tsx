import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import { hrefOf } from "@/components/view/address";
import type { Mapping } from "@/lib/sources/mappings";
import { counted } from "@/lib/text/figures";

export function WaitingMappings({ mappings }: { mappings: readonly Mapping[] }): ReactNode {
  if (mappings.length === 0) return null;
  return (
    <Card title="Mappings that wait for their service" note="Nothing has been sent under these names yet.">
      <ul className="wrap-anywhere flex flex-wrap gap-x-6 gap-y-1">
        {mappings.map(({ service, rules }) => (
          <li key={service}>
            <TextLink href={hrefOf("/sources", new URLSearchParams(), { service })}>{service}</TextLink>{" "}
            <span className="text-muted">{counted(rules.length, "rule")}</span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
