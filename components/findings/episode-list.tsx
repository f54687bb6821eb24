import type { ReactNode } from "react";
import { QuietLink } from "@/components/ui/link";
import type { View } from "@/components/view/view";
import { KIND_NAMES } from "@/lib/findings/kinds";
import { count } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";
import { findingHref } from "./links";
import { namePlaces } from "./place-names";
import type { Run } from "./runs";

/** The episodes that share a row of the history, folded away until asked for. */
export function EpisodeList({ view, run: { problem, episodes } }: { view: View; run: Run }): ReactNode {
  if (episodes.length === 1) return null;
  const findings = new Map(problem.findings.map((finding) => [finding.id, finding]));
  const { name } = namePlaces(problem);
  const when = (time: string): string => shortTime(time, view.tz);
  return (
    <details className="col-span-full ml-6 text-xs md:-mt-1.5">
      <summary className="w-fit cursor-pointer py-1 text-muted hover:text-ink">
        {count(episodes.length)} episodes
      </summary>
      <ul className="mt-1 space-y-2 border-l pl-3">
        {episodes.slice(0, view.limit).map(({ id, finding, began, resolved_at }) => {
          const { kind, place } = findings.get(finding) ?? problem.head;
          return (
            <li key={id} className="wrap-anywhere">
              <QuietLink href={findingHref(view, { id: finding })}>
                {KIND_NAMES[kind]}
                {problem.places.length > 1 && ` in ${name(place)}`}
              </QuietLink>
              <span className="text-muted">
                : {resolved_at ? `${when(began)} to ${when(resolved_at)}` : `since ${when(began)}`}
              </span>
            </li>
          );
        })}
        {episodes.length > view.limit && (
          <li className="text-muted">and {count(episodes.length - view.limit)} more, which began later</li>
        )}
      </ul>
    </details>
  );
}
