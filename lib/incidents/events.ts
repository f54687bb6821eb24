import { mayShareTurns } from "@/lib/alerts/scope";
import { type SentAlert, sentAlerts } from "@/lib/alerts/sent-alerts";
import { actionsDuring } from "@/lib/findings/actions";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { type Rollout, rollouts } from "@/lib/queries/incidents/rollouts";
import { markers } from "@/lib/queries/markers";
import type { Settings } from "@/lib/settings/settings";
import { HOUR } from "@/lib/time/units";

/** A cause comes before the first bad turn, and the response may come after the last. */
const MARGIN = HOUR;

/** Something that a program or a person did. */
export interface Happening {
  ts: number;
  kind: "marker" | SentAlert["event"] | "acknowledge" | "mute";
  /** The marker's title, or the finding's. */
  title: string;
  /** Who did it, or the channels that an alert went to. */
  by: string[];
  note: string;
}

export interface Events {
  rollouts: Rollout[];
  happenings: Happening[];
}

/** What went on around the selected turns. */
export async function eventsAround(settings: Settings, data: Dataset, selection: Selection): Promise<Events> {
  const around = { ...selection, from: Math.max(0, selection.from - MARGIN), to: selection.to + MARGIN };
  const [started, marked, alerts, actions] = await Promise.all([
    rollouts(data, around),
    markers(data, around),
    sentAlerts(settings, around),
    actionsDuring(settings, around),
  ]);
  const happenings: Happening[] = [
    ...marked.map(({ ts, title }) => ({ ts, kind: "marker" as const, title, by: [], note: "" })),
    ...alerts.map(({ at, event, title, channels }) => ({ ts: at, kind: event, title, by: channels, note: "" })),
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
