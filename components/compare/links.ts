import type { TimeAxis } from "@/components/charts/time-axis";
import type { Changes } from "@/components/view/address";
import type { View } from "@/components/view/view";
import type { Side } from "@/lib/compare/types";
import type { Finding } from "@/lib/findings/types";
import type { Marker } from "@/lib/queries/markers";
import { DEFAULT_SERVICE } from "@/lib/records/types";
import { DAY, iso } from "@/lib/time/units";

type Linker = Pick<View, "link">;

/** The Compare page with only the filters that a change leaves alone: it may well have changed the model or version. */
function linkAcrossChange(view: Linker, changes: Changes): string {
  const dropped = { version: null, provider: null, model: null, instance: null, session: null };
  return view.link("/compare", { ...dropped, outcome: null, stop_reason: null, to: null, ...changes });
}

/** The day from `time` on, which is then held against the day before. */
const dayAfter = (time: number): Changes => ({ by: "period", from: iso(time), to: iso(time + DAY) });

export function linkMarkers(view: Linker, markers: readonly Marker[]): TimeAxis["markers"] {
  return markers.map(({ ts, title, service }) => {
    const href = linkAcrossChange(view, {
      service: service === DEFAULT_SERVICE ? undefined : service,
      ...dayAfter(ts),
    });
    return { ts, title, href };
  });
}

/** The release that a finding began with against the one before, or else the two sides of its onset. */
export function linkOnset(view: Linker, { kind, onset, place }: Finding): [label: string, href: string | false] {
  const { env, service, route } = place;
  if (onset.version) {
    const { name, previous, first_seen } = onset.version;
    const sides = { by: "version", a: previous, b: name, from: iso(Math.max(0, Date.parse(first_seen) - DAY)) };
    return [`Compare ${name} with ${previous}`, linkAcrossChange(view, { env, service, route, ...sides })];
  }
  // No change sets off a budget: it just runs out.
  const at = kind !== "budget" && onset.at;
  return [
    "Compare before and after",
    at ? linkAcrossChange(view, { env, service, route, ...dayAfter(Date.parse(at)) }) : false,
  ];
}

/** Another page, with just one side's turns. */
export function linkSide(view: Linker, { from, to, filters }: Side, path: string, narrowing: Changes = {}): string {
  return view.link(path, { ...filters, from, to, ...narrowing });
}
