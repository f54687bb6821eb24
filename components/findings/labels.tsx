import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";
import type { Finding, Impact } from "@/lib/findings/types";
import { entriesOf } from "@/lib/records/dimensions";
import { counted, dollars } from "@/lib/text/figures";
import { ago } from "@/lib/text/times";

export function toneOf({ kind, severity, state }: Finding): Tone {
  if (state === "resolved") return "good";
  return kind === "blind_spot" && severity === "info" ? "blind" : severity;
}

export function StateBadges({ finding, now }: { finding: Finding; now: number }): ReactNode {
  const { state, mute, live, reopened, resolved_at, last_seen } = finding;
  return (
    <>
      {resolved_at && <Badge tone="good">Resolved {ago(resolved_at, now)}</Badge>}
      {!resolved_at && <Badge>{live ? "Happening now" : `Last seen ${ago(last_seen, now)}`}</Badge>}
      {!resolved_at && reopened && <Badge>Reopened</Badge>}
      {state === "acknowledged" && <Badge>Acknowledged</Badge>}
      {mute && <Badge>Muted</Badge>}
    </>
  );
}

/** What a title leaves out of a place: all but its service and route. */
export function restOfPlace({ place }: Pick<Finding, "place">): string[] {
  return entriesOf(place).flatMap(([name, values]) => (["env", "model"].includes(name) ? values.filter(Boolean) : []));
}

export function costOf({ cost_usd, cost_is, unpriced_turns, partial_turns, at_least }: Impact): string {
  const least = cost_usd !== null && cost_is === "spent" && (unpriced_turns + partial_turns > 0 || at_least);
  return `${least ? "≥ " : ""}${dollars(cost_usd)}`;
}

/** "299 turns", "285 users" and "$4.80", as far as they are known. */
export function impactWords(impact: Impact): string[] {
  const { turns, users, cost_usd, cost_is, at_least } = impact;
  return [
    turns > 0 && `${at_least ? "≥ " : ""}${counted(turns, "turn")}`,
    users !== null && counted(users, "user"),
    cost_usd !== null && `${costOf(impact)}${cost_is === "extra" ? " extra" : ""}`,
  ].filter((words) => words !== false);
}
