import type { ReactNode } from "react";
import { Sparkline } from "@/components/charts/sparkline";
import { PlainLink } from "@/components/ui/link";
import { ToneIcon } from "@/components/ui/tone";
import type { View } from "@/components/view/view";
import { KIND_NAMES } from "@/lib/findings/kinds";
import type { Finding, Problem } from "@/lib/findings/types";
import { count, counted, listed } from "@/lib/text/figures";
import { placeName } from "@/lib/text/place";
import {
  describeWhole,
  impactWords,
  isSpread,
  nameUsers,
  onsetWords,
  restOfPlace,
  SEVERITY_COLORS,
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
  /** Those of the whole problem. */
  places?: readonly Finding["place"][];
}

const MOST_NAMED = 2;

/** "video / rewrite", "video" or "video, chat and 3 more". */
function nameServices(places: readonly Finding["place"][]): string {
  const distinct = (field: "service" | "route"): string[] => [
    ...new Set(places.flatMap((place) => place[field] ?? [""])),
  ];
  const [services, routes] = [distinct("service").filter(Boolean), distinct("route")];
  if (services.length === 1)
    return placeName({ service: services[0] ?? "", route: (routes.length === 1 && routes[0]) || null });
  const rest = services.length > MOST_NAMED ? [`${count(services.length - MOST_NAMED)} more`] : [];
  return listed([...services.slice(0, MOST_NAMED), ...rest]);
}

/** The whole row is the link to the finding. */
export function FindingRow({
  view,
  finding,
  example,
  where = restOfPlace(finding),
  places = [finding.place],
}: RowProps): ReactNode {
  const facts = [...where, onsetWords(finding.onset, view.now)].filter(Boolean);
  const { evidence } = finding;

  return (
    <li className="relative flex gap-3 border-t px-4 py-3 last:rounded-b-xl hover:bg-page">
      <ToneIcon tone={toneOf(finding)} size={18} className="mt-px" />
      <div className="flex min-w-0 grow flex-col gap-x-6 gap-y-1.5 md:flex-row">
        <div className="wrap-anywhere min-w-0 grow space-y-1">
          <p>
            <b className="font-semibold">{KIND_NAMES[finding.kind]}</b>
            <span className="ml-2">{nameServices(places)}</span>
            <span className="ml-2 text-muted text-xs max-md:ml-0 max-md:block">{facts.join(" · ")}</span>
          </p>
          <PlainLink
            href={findingHref(view, finding)}
            className="block text-pretty text-muted after:absolute after:inset-0"
          >
            {/* A title of several places says what the line above does. */}
            <span className={example && "sr-only"}>{finding.title}</span> {example}
          </PlainLink>
          {finding.mute && <p className="text-muted text-xs italic">Muted: {finding.mute.reason}</p>}
        </div>
        {evidence.type === "series" && (
          <Sparkline
            label={evidence.caption}
            values={evidence.points.map(({ value }) => value)}
            color={SEVERITY_COLORS[finding.severity]}
            className="h-8 w-28 shrink-0 max-md:h-6"
          />
        )}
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
  return (
    <FindingRow
      view={view}
      finding={describeWhole(problem)}
      example={example}
      where={where}
      places={places.map(({ place }) => place)}
    />
  );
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
