import { KINDS, SEVERITIES } from "@/lib/findings/kinds";
import type { Problem } from "@/lib/findings/types";
import type { Family, Sample } from "./gauges";

const STATES = ["open", "acknowledged", "muted"] as const;

/** Every series is always there, so that a zero means none and not unknown. */
export function problemFamilies(problems: readonly Problem[]): Family[] {
  const unresolved = problems.filter(({ state }) => state !== "resolved");
  const stateOf = ({ muted, state }: Problem): string => (muted ? "muted" : state);
  const live = unresolved
    .flatMap(({ findings }) => findings)
    .filter((finding) => finding.live && finding.state !== "resolved" && !finding.mute);
  return [
    {
      name: "problems",
      help: "Unresolved problems of the last 24 hours.",
      samples: SEVERITIES.flatMap((severity) =>
        STATES.map((state): Sample => {
          const alike = unresolved.filter((problem) => problem.severity === severity && stateOf(problem) === state);
          return [{ severity, state }, alike.length];
        }),
      ),
    },
    {
      name: "live_findings",
      help: "Findings with evidence from the last 15 minutes that are neither resolved nor muted.",
      samples: KINDS.flatMap((kind) =>
        SEVERITIES.map((severity): Sample => {
          const alike = live.filter((finding) => finding.kind === kind && finding.severity === severity);
          return [{ kind, severity }, alike.length];
        }),
      ),
    },
  ];
}
