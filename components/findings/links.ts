import { apiPart, type Changes, hrefOf, sharedPart } from "@/components/view/address";
import type { View } from "@/components/view/view";
import type { Finding } from "@/lib/findings/types";
import { hull } from "@/lib/queries/findings/spans";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { iso, type Span } from "@/lib/time/units";

/** More values than this would make an address too long, and narrow it little. */
const MOST_VALUES = 20;

/** Selects the turns that the error rate counts. */
export const FAILED_CALLS: Changes = { outcome: "error", only: "calls" };

/** The narrowest filters that let through all that any of these does. */
export function coverAll(all: readonly Filters[]): Filters {
  const entries = entriesOf(all[0] ?? {}).flatMap(([name]) => {
    const values = [...new Set(all.flatMap((filters) => filters[name] ?? []))];
    return all.every((filters) => filters[name]) && values.length <= MOST_VALUES ? [[name, values]] : [];
  });
  return Object.fromEntries(entries);
}

export function findingHref(view: Pick<View, "link">, { id }: Pick<Finding, "id">): string {
  return view.link(`/findings/${id}`);
}

export function thresholdsHref(service: string | undefined): string {
  return hrefOf("/settings/thresholds", new URLSearchParams(), { service });
}

/** From the start of its first spell to the end of its last. */
export function spanOf({ spells }: Finding): Span {
  return hull(spells.map(({ from, to }) => ({ from: Date.parse(from), to: Date.parse(to) })));
}

/** The page's view, narrowed to a finding's place and time, so that shared cards and links follow. */
export function narrowedView(view: View, finding: Finding): View {
  const span = spanOf(finding);
  const narrowing = { ...finding.place, outcome: null, stop_reason: null, from: iso(span.from), to: iso(span.to) };
  const query = new URL(hrefOf("/", sharedPart(view.query), narrowing), "http://view").searchParams;
  return {
    ...view,
    span,
    selection: { ...span, filters: finding.place },
    link: (path: string, changes?: Changes) => hrefOf(path, query, changes),
  };
}

/** Exactly the turns that a finding counts. False if it counts something else. */
export function turnsHref(view: View, finding: Finding): string | false {
  const { scope, turn_search } = finding;
  return turn_search !== null && narrowedView(view, finding).link("/turns", { ...scope, ...turn_search });
}

/** Under `/api/v1/`. The range goes along, since a finding is looked up in it. */
export function actionPath(view: View, id: string, action: "acknowledge" | "mute"): string {
  return hrefOf(`findings/${id}/${action}`, apiPart(sharedPart(view.query)));
}
