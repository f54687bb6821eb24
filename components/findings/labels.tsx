import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { Tone } from "@/components/ui/tone";
import type { Finding, Impact, Onset, Problem } from "@/lib/findings/types";
import { counted, dollars } from "@/lib/text/figures";
import { ago } from "@/lib/text/times";

export const SEVERITY_COLORS = {
  critical: "var(--color-starved)",
  warning: "var(--color-warning-fill)",
  info: "var(--color-series-1)",
};

/** Its title speaks of several places, and so is not its head's. */
export function isSpread({ title, head }: Problem): boolean {
  return !title.startsWith(head.title);
}

/** A problem's head, with the title, state, onset and figures of the whole. */
export function describeWhole({ head, title, state, onset, impact, live, last_seen, findings }: Problem): Finding {
  const resolved_at =
    head.resolved_at &&
    (findings
      .flatMap((each) => each.resolved_at ?? [])
      .sort()
      .at(-1) ??
      null);
  return { ...head, title, state, onset, impact, live: live || head.live, last_seen, resolved_at };
}

export function onsetWords({ at, version, marker }: Onset, now: number): string | undefined {
  const after = marker ? `, after “${marker.title}”` : version ? `, after version ${version.name}` : "";
  return at ? `began ${ago(at, now)}${after}` : undefined;
}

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

/** A title never names a user, since it goes out in alerts. */
export function nameUsers({ scope: { user = [] } }: Finding): string[] {
  return user.map((id) => `user ${id}`);
}

/** What a title leaves out of a place: its env, its model, and the user that it is about. */
export function restOfPlace(finding: Finding): string[] {
  const { env = [], model = [] } = finding.place;
  return [...env, ...model, ...nameUsers(finding)].filter(Boolean);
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
