import type { ReactNode } from "react";
import { PlainLink } from "@/components/ui/link";
import { ToneIcon } from "@/components/ui/tone";
import type { View } from "@/components/view/view";
import { KIND_NAMES } from "@/lib/findings/kinds";
import type { Finding, Problem } from "@/lib/findings/types";
import { counted } from "@/lib/text/figures";
import { ago } from "@/lib/text/times";
import { impactWords, restOfPlace, StateBadges, toneOf } from "./labels";
import { findingHref } from "./links";

function onsetWords({ onset: { at, version, marker } }: Finding, now: number): string | undefined {
  const after = marker ? `, after “${marker.title}”` : version ? `, after version ${version.name}` : "";
  return at ? `began ${ago(at, now)}${after}` : undefined;
}

interface RowProps {
  view: View;
  finding: Finding;
  /** How many other findings its problem has. */
  others?: number;
}

/** The whole row is the link to the finding. */
export function FindingRow({ view, finding, others = 0 }: RowProps): ReactNode {
  const facts = [KIND_NAMES[finding.kind], ...restOfPlace(finding), onsetWords(finding, view.now)].filter(Boolean);

  return (
    <li className="relative flex gap-3 border-t px-4 py-3 last:rounded-b-xl hover:bg-page">
      <ToneIcon tone={toneOf(finding)} size={18} className="mt-px" />
      <div className="flex min-w-0 grow flex-col gap-x-6 gap-y-1.5 md:flex-row">
        <div className="wrap-anywhere min-w-0 grow space-y-1">
          <PlainLink
            href={findingHref(view, finding)}
            className="block text-pretty font-medium after:absolute after:inset-0"
          >
            {finding.title}
          </PlainLink>
          <p className="text-muted text-xs">
            {facts.join(" · ")}
            {others > 0 && ` · ${counted(others, "more finding")}`}
          </p>
          {finding.mute && <p className="text-muted text-xs italic">Muted: {finding.mute.reason}</p>}
        </div>
        <div className="flex shrink-0 flex-wrap items-center gap-x-3 gap-y-1 md:w-56 md:flex-col md:items-end">
          <span className="flex flex-wrap gap-1 md:justify-end">
            <StateBadges finding={finding} now={view.now} />
          </span>
          <span className="text-muted text-xs tabular-nums md:text-right">
            {impactWords(finding.impact).join(" · ")}
          </span>
        </div>
      </div>
    </li>
  );
}

/** Runs to the edges of the card that holds it. */
export function Rows({ children }: { children: ReactNode }): ReactNode {
  return <ul className="-mx-4 -mb-4">{children}</ul>;
}

export function ProblemList({ view, problems }: { view: View; problems: readonly Problem[] }): ReactNode {
  return (
    <Rows>
      {problems.map(({ id, head, findings }) => (
        <FindingRow key={id} view={view} finding={head} others={findings.length - 1} />
      ))}
    </Rows>
  );
}
