import { count, counted, listed } from "@/lib/text/figures";
import { iso } from "@/lib/time/units";
import type { Title } from "./detection";
import type { Episode } from "./episodes/episode";
import type { EpisodeInRange } from "./in-range";
import { KIND_NAMES } from "./kinds";
import type { Finding, Impact, Problem } from "./types";

const MOST_NAMED = 3;

function countTurns({ turns, at_least }: Impact, noun = "turn"): string {
  return `${at_least ? "at least " : ""}${counted(turns, noun)}`;
}

export function fillTitle(title: Title, impact: Impact): string {
  if (typeof title === "string") return title;
  const words = title.map((part, index) => {
    if (typeof part === "string") return part;
    const figure = impact[part.figure];
    if (figure === null) return part.unknown ?? "";
    const atLeast = index === 0 ? "At least " : "at least ";
    return `${impact.at_least ? atLeast : ""}${counted(figure, part.one, part.many)}`;
  });
  return words.join("");
}

/** What a title adds when its own figures are not those of the range. */
function describeShare(latest: Episode, inRange: readonly EpisodeInRange[], impact: Impact): string {
  const isTurns = latest.turnCount.among !== "events";
  const held = isTurns ? countTurns(impact) : `${impact.at_least ? "at least " : ""}${count(impact.turns)}`;
  if (inRange.length > 1) {
    const total = impact.turns > 0 ? `, which holds ${held} in all` : "";
    return ` That is the latest of ${count(inRange.length)} episodes in this range${total}.`;
  }
  if (impact.turns === 0) return "";
  if (latest.latestFrom !== undefined && inRange[0]?.clips.some(({ span }) => span.from < (latest.latestFrom ?? 0))) {
    return ` That is since ${iso(latest.latestFrom).slice(0, 10)} (UTC); this range holds ${held}.`;
  }
  if (impact.turns === latest.impact.turns) return "";
  if (impact.at_least || latest.impact.at_least) return ` This range holds ${held}.`;
  return ` This range holds ${count(impact.turns)} of ${isTurns ? `its ${countTurns(latest.impact)}` : "them"}.`;
}

/** A detector's title speaks of its whole episode. This one is true of the range too. `latest` is the last of `inRange`. */
export function writeTitle(latest: Episode, inRange: readonly EpisodeInRange[], impact: Impact): string {
  if (latest.titleParts) return fillTitle(latest.titleParts, impact);
  return `${latest.title}${describeShare(latest, inRange, impact)}`;
}

/** "on 4 routes and 3 models of app in prod-eu and prod-us" */
function describeSpread(findings: readonly Finding[]): string {
  const values = (name: "env" | "service" | "route" | "model"): string[] =>
    [...new Set(findings.flatMap(({ place }) => place[name] ?? []))].filter(Boolean).sort();
  const name = (all: string[], noun: string): string =>
    all.length > MOST_NAMED ? counted(all.length, noun) : listed(all);
  const [envs, services, routes, models] = [values("env"), values("service"), values("route"), values("model")];
  const several = [
    routes.length > 1 ? counted(routes.length, "route") : [],
    models.length > 1 ? counted(models.length, "model") : [],
  ].flat();
  const isOneRoute = services.length === 1 && routes.length === 1 && findings.every(({ place }) => place.route?.[0]);
  return [
    several.length > 0 ? `on ${listed(several)} of` : "on",
    isOneRoute ? `${services[0]}/${routes[0]}` : name(services, "service"),
    services.length > 1 && models.length === 1 && `with ${models[0]}`,
    envs.length > 1 && `in ${name(envs, "env")}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** One place has its head's title. Several have one that names the fault, its spread and the change before it. */
export function writeProblemTitle({
  head,
  findings,
  places,
  impact,
  onset,
}: Pick<Problem, "head" | "findings" | "places" | "impact" | "onset">): string {
  const alike = findings.filter(({ kind }) => kind === head.kind);
  if (places.length === 1 || new Set(alike.map(({ place }) => JSON.stringify(place))).size === 1) {
    return impact.turns === head.turns
      ? head.title
      : `${head.title} With its related findings, it takes in ${countTurns(impact)}.`;
  }
  const change = onset.version ? `version ${onset.version.name}` : onset.marker && `“${onset.marker.title}”`;
  const reach = impact.turns > 0 ? `: ${countTurns(impact)} in all` : "";
  return `${KIND_NAMES[head.kind]} ${describeSpread(alike)}${change ? `, after ${change}` : ""}${reach}.`;
}
