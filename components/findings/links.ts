import { apiPart, type Changes, hrefOf, sharedPart } from "@/components/view/address";
import type { View } from "@/components/view/view";
import type { Finding } from "@/lib/findings/types";
import { hull } from "@/lib/queries/findings/spans";
import { iso, type Span } from "@/lib/time/units";

export function findingHref(view: Pick<View, "link">, { id }: Pick<Finding, "id">): string {
  return view.link(`/findings/${id}`);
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

/** Under `/api/v1/`. The range goes along, since a finding is looked up in it. */
export function actionPath(view: View, id: string, action: "acknowledge" | "mute"): string {
  return hrefOf(`findings/${id}/${action}`, apiPart(sharedPart(view.query)));
}
