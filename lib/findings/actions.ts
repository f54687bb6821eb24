import { z } from "zod";
import type { Filters } from "@/lib/records/dimensions";
import type { Settings } from "@/lib/settings/settings";
import { parseDuration, type Span } from "@/lib/time/units";
import type { Finding } from "./types";

export type ActionName = "acknowledge" | "mute";

/** What someone did about a finding. Times are in epoch milliseconds. */
export interface Action {
  findingId: string;
  action: ActionName;
  kind: string;
  title: string;
  place: Filters;
  by: string;
  note: string | null;
  at: number;
  until: number | null;
  /** A time in the episode that an acknowledgement is for. */
  episodeAt: number | null;
}

/** What an action records of a finding. */
export type Target = Pick<Finding, "id" | "kind" | "title" | "place" | "state" | "last_seen">;

/** What an action on one finding applies to, itself first. */
export interface Targets {
  covered: readonly Target[];
  isHead: boolean;
}

export function toTarget({ id, kind, title, place, state, last_seen }: Finding): Target {
  return { id, kind, title, place, state, last_seen };
}

const note = z.string().trim().max(500);

export const acknowledgementSchema = z.strictObject({ note: note.optional() });

export const muteSchema = z.strictObject({
  reason: note.min(1, "say why, for whoever meets this finding next"),
  for: z
    .string()
    .refine((text) => (parseDuration(text) ?? Number.NaN) < 2 ** 39, "expected a length of time such as 4h or 7d")
    .transform(parseDuration)
    .nullish(),
});

type Where = NonNullable<Parameters<Settings["findingAction"]["findMany"]>[0]>["where"];

const inForceAt = (time: number): Where => ({ OR: [{ until: null }, { until: { gt: new Date(time) } }] });

async function listActions(settings: Settings, where: Where): Promise<Action[]> {
  const rows = await settings.findingAction.findMany({ where, orderBy: { at: "asc" } });
  return rows.map(({ id: _id, ...row }) => ({
    ...row,
    action: row.action as ActionName,
    place: JSON.parse(row.place),
    at: row.at.getTime(),
    until: row.until?.getTime() ?? null,
    episodeAt: row.episodeAt?.getTime() ?? null,
  }));
}

export function actionsInForce(settings: Settings, now: number): Promise<Action[]> {
  return listActions(settings, inForceAt(now));
}

/** Those that can bear on an episode that first showed at `since` or later, ended by now or not, oldest first. */
export function actionsSince(settings: Settings, since: number): Promise<Action[]> {
  const later = { gte: new Date(since) };
  const isRelevant = { OR: [{ action: "mute" }, { episodeAt: later }, { episodeAt: null, at: later }] };
  return listActions(settings, { AND: [inForceAt(since) ?? {}, isRelevant] });
}

/** Everything done in a span, ended since or not, oldest first. */
export function actionsDuring(settings: Settings, { from, to }: Span): Promise<Action[]> {
  return listActions(settings, { at: { gte: new Date(from), lt: new Date(to) } });
}

/** Ends what is in force on these findings, and answers how many that was. */
export async function endActions(settings: Settings, action: ActionName, ids: readonly string[]): Promise<number> {
  const now = Date.now();
  const where = { action, findingId: { in: [...ids] }, ...inForceAt(now) };
  return (await settings.findingAction.updateMany({ where, data: { until: new Date(now) } })).count;
}

/** Replaces any earlier action of the same name. `length` is how long it lasts; without one it has no end. */
export async function act(
  settings: Settings,
  action: ActionName,
  findings: readonly Target[],
  { by, note, length }: { by: string; note?: string; length?: number | null },
): Promise<void> {
  const ids = findings.map(({ id }) => id);
  await endActions(settings, action, ids);
  const at = new Date();
  const until = length ? new Date(at.getTime() + length) : null;
  await settings.findingAction.createMany({
    data: findings.map(({ id, kind, title, place, last_seen }) => {
      const episodeAt = action === "acknowledge" ? new Date(last_seen) : null;
      return {
        findingId: id,
        action,
        kind,
        title,
        place: JSON.stringify(place),
        by,
        note: note || null,
        at,
        until,
        episodeAt,
      };
    }),
  });
}
