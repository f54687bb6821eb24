import type { ReactNode } from "react";
import { PlainLink } from "@/components/ui/link";
import { ToneIcon } from "@/components/ui/tone";
import type { View } from "@/components/view/view";
import { KIND_NAMES } from "@/lib/findings/kinds";
import type { Finding, Problem } from "@/lib/findings/types";
import { counted } from "@/lib/text/figures";
import {
  describeWhole,
  impactWords,
  isSpread,
  nameUsers,
  onsetWords,
  restOfPlace,
  StateBadges,
  toneOf,
} from "./labels";
import { findingHref } from "./links";
import { namePlaces } from "./place-names";

interface RowProps {
  view: View;
  finding: Finding;
  /** What one of its places shows, where the title speaks of several. */
  example?: string;
  /** Stands in for the finding's own env and model. */
  where?: readonly string[];
}

/** The whole row is the link to the finding. */
export function FindingRow({ view, finding, example, where = restOfPlace(finding) }: RowProps): ReactNode {
  // A title of several places already names the kind, and the change before it.
  const onset = example ? { ...finding.onset, version: null, marker: null } : finding.onset;
  const facts = [!example && KIND_NAMES[finding.kind], ...where, onsetWords(onset, view.now)].filter(Boolean);

  return (
    <li className="relative flex gap-3 border-t px-4 py-3 last:rounded-b-xl hover:bg-page">
      <ToneIcon tone={toneOf(finding)} size={18} className="mt-px" />
      <div className="flex min-w-0 grow flex-col gap-x-6 gap-y-1.5 md:flex-row">
        <div className="wrap-anywhere min-w-0 grow space-y-1">
          <PlainLink href={findingHref(view, finding)} className="block text-pretty after:absolute after:inset-0">
            <span className="font-medium">{finding.title}</span>
            {example && <span className="mt-0.5 block text-muted"> {example}</span>}
          </PlainLink>
          <p className="text-muted text-xs">{facts.join(" · ")}</p>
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

function ProblemRow({ view, problem }: { view: View; problem: Problem }): ReactNode {
  const { head, places, findings } = problem;
  const where =
    places.length > 1
      ? [counted(places.length, "place"), ...nameUsers(head)]
      : [...restOfPlace(head), ...(findings.length > 1 ? [counted(findings.length, "finding")] : [])];
  // The head's title names its service and route itself.
  const own = namePlaces(problem).name({ env: head.place.env, model: head.place.model, route: [] });
  const example = isSpread(problem) ? `For example${own && `, in ${own}`}: ${head.title}` : undefined;
  return <FindingRow view={view} finding={describeWhole(problem)} example={example} where={where} />;
}

export function ProblemList({ view, problems }: { view: View; problems: readonly Problem[] }): ReactNode {
  return (
    <Rows>
      {problems.map((problem) => (
        <ProblemRow key={problem.id} view={view} problem={problem} />
      ))}
    </Rows>
  );
}
