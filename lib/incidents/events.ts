import { mayShareTurns } from "@/lib/alerts/scope";
import { readAlertsAround, type SentAlert } from "@/lib/alerts/sent-alerts";
import { actionsDuring } from "@/lib/findings/actions";
import { KIND_NAMES } from "@/lib/findings/kinds";
import { type FindingStores, readProblems } from "@/lib/findings/problems";
import { groupsOf } from "@/lib/findings/rates";
import type { Finding, Problem } from "@/lib/findings/types";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { type Rollout, rollouts } from "@/lib/queries/incidents/rollouts";
import { markers } from "@/lib/queries/markers";
import { counted } from "@/lib/text/figures";
import { floorTo, HOUR, MINUTE, SECOND } from "@/lib/time/units";

/** A cause comes before the first bad turn, and the response may come after the last. */
const MARGIN = HOUR;

/** Something that a program or a person did, or the start or end of an episode. */
export interface Happening {
  ts: number;
  kind: "marker" | "began" | "ended" | SentAlert["event"] | "spread" | "withdrawn" | "acknowledge" | "mute";
  /** The marker's title, or the problem's. */
  title: string;
  /** Who did it, or the channels that an alert reached. */
  by: string[];
  note: string;
}

export interface Events {
  rollouts: Rollout[];
  happenings: Happening[];
}

function describePlaces([{ place }, ...others]: readonly [Finding, ...Finding[]]): string {
  if (others.length > 0) return `in ${counted(others.length + 1, "place")}`;
  const name = (field: "env" | "service" | "route" | "model"): string => place[field]?.join(", ") ?? "";
  const path = [name("service"), name("route")].filter(Boolean).join("/");
  return [`on ${path}`, name("model") && `with ${name("model")}`, name("env") && `in ${name("env")}`]
    .filter(Boolean)
    .join(" ");
}

/** When each episode began and ended. Those of one problem and kind that did so within a minute are told together. */
function listEpisodeEdges({ findings, episodes }: Problem): Happening[] {
  const byId = new Map(findings.map((finding) => [finding.id, finding]));
  const edges = episodes.flatMap(({ finding: id, severity, began, resolved_at }) => {
    const finding = byId.get(id);
    if (!finding || severity === "info") return [];
    const ended = resolved_at === null ? [] : [{ finding, kind: "ended" as const, ts: Date.parse(resolved_at) }];
    return [{ finding, kind: "began" as const, ts: Date.parse(began) }, ...ended];
  });
  const together = groupsOf(
    edges.toSorted((a, b) => a.ts - b.ts),
    ({ finding, kind, ts }) => [finding.kind, kind, floorTo(ts, MINUTE)],
  );
  return together.map(([{ finding, kind, ts }, ...others]) => {
    const title = `${KIND_NAMES[finding.kind]} ${describePlaces([finding, ...others.map((other) => other.finding)])}`;
    return { ts, kind, title, by: [], note: "" };
  });
}

function nameKind({ event, reason = "recovered" }: SentAlert): Happening["kind"] {
  if (reason === "spread") return reason;
  return event === "resolved" && reason !== "recovered" ? "withdrawn" : event;
}

/** Channels share an entry only if the same message reached them in the same second. */
function listArrivals(alerts: readonly SentAlert[]): Happening[] {
  const together = groupsOf(alerts, (alert) => [nameKind(alert), floorTo(alert.at, SECOND), alert.title]);
  return together.map((alike) => {
    const [first] = alike;
    return {
      ts: first.at,
      kind: nameKind(first),
      title: first.title,
      by: [...new Set(alike.map(({ channel }) => channel))],
      note: "",
    };
  });
}

/** What went on around the selected turns. */
export async function eventsAround(
  stores: FindingStores,
  data: Dataset,
  selection: Selection,
  now: number,
): Promise<Events> {
  const { settings } = stores;
  const around = { ...selection, from: Math.max(0, selection.from - MARGIN), to: selection.to + MARGIN };
  await stores.episodes.catchUp();
  const problems = await readProblems(stores, data, selection, now);
  const findingIds = problems.flatMap(({ findings }) => findings.map(({ id }) => id));
  const [started, marked, alerts, actions] = await Promise.all([
    rollouts(data, around),
    markers(data, around),
    readAlertsAround(settings, findingIds, around),
    actionsDuring(settings, around),
  ]);
  const happenings: Happening[] = [
    ...marked.map(({ ts, title }) => ({ ts, kind: "marker" as const, title, by: [], note: "" })),
    ...problems.flatMap(listEpisodeEdges),
    ...listArrivals(alerts),
    ...actions
      .filter(({ place }) => mayShareTurns(place, selection.filters))
      // One click acts on every finding of a problem, the head first.
      .filter(
        ({ at, action }, index, all) => all.findIndex((other) => other.at === at && other.action === action) === index,
      )
      .map(({ at, action, title, by, note }) => ({ ts: at, kind: action, title, by: [by], note: note ?? "" })),
  ];
  return { rollouts: started, happenings };
}
