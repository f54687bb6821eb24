import { z } from "zod";
import { Failure } from "@/lib/failure";
import type { App } from "@/lib/server/app";
import type { Settings } from "@/lib/settings/settings";
import { countExpired, type Expired, removeExpired } from "@/lib/store/expire";
import { count, counted, listed } from "@/lib/text/figures";
import { DAY, floorTo, iso } from "@/lib/time/units";

const ONLY_ROW = { id: 1 };
export const MOST_DAYS = 3650;

const EXPECTED_DAYS = `expected a whole number of days from 1 to ${MOST_DAYS}`;
export const daysSchema = z
  .union([z.number(), z.string().regex(/^\d+$/, EXPECTED_DAYS).transform(Number)], EXPECTED_DAYS)
  .pipe(z.int(EXPECTED_DAYS).min(1, EXPECTED_DAYS).max(MOST_DAYS, EXPECTED_DAYS));

export const retentionChangeSchema = z.strictObject({
  days: daysSchema.nullable(),
  confirm: z.boolean().default(false),
});

export interface Retention {
  /** Null keeps everything. */
  days: number | null;
  /** Turns before this are gone, or about to go. It stays set when retention is turned off. */
  kept_from: string | null;
  changed_by: string | null;
  changed_at: string | null;
}

export interface RetentionPreview extends Expired {
  days: number;
  before: string;
}

/** Whole UTC days are removed, so every turn is kept for at least `days`. */
function cutoffOf(days: number, now: number): number {
  return floorTo(now - days * DAY, DAY);
}

export async function readRetention(settings: Settings, now: number): Promise<Retention> {
  const row = await settings.retention.findUnique({ where: ONLY_ROW });
  const from = Math.max(row?.removedBefore?.getTime() ?? 0, row?.days ? cutoffOf(row.days, now) : 0);
  return {
    days: row?.days ?? null,
    kept_from: from > 0 ? iso(from) : null,
    changed_by: row?.changedBy ?? null,
    changed_at: row?.changedAt.toISOString() ?? null,
  };
}

/** The time before which figures lack turns because of retention, if there is one. */
export async function keptFrom(settings: Settings, now: number): Promise<number | undefined> {
  const { kept_from } = await readRetention(settings, now);
  return kept_from === null ? undefined : Date.parse(kept_from);
}

export async function previewRetention(app: App, days: number, now: number): Promise<RetentionPreview> {
  const before = cutoffOf(days, now);
  return { days, before: iso(before), ...(await countExpired(app.store.engine, before)) };
}

/** "2,000 turns and 3 compactions", or "" for nothing. */
export function expiredInWords({ turns, context_readings, compactions, billing_records }: Expired): string {
  const kinds = Object.entries({
    turn: turns,
    "context reading": context_readings,
    compaction: compactions,
    "billing record": billing_records,
  });
  return listed(kinds.filter(([, number]) => number > 0).map(([kind, number]) => counted(number, kind)));
}

/** Removes what the setting no longer keeps, and says what that was. Safe to run twice at once. */
export async function applyRetention(app: App, now: number): Promise<RetentionPreview | null> {
  const { days } = await readRetention(app.settings, now);
  if (days === null) return null;
  const removed = await previewRetention(app, days, now);
  if (expiredInWords(removed) === "") return null;
  // Noted first, so that no page shows the gap without its reason.
  const removedBefore = new Date(removed.before);
  await app.settings.retention.updateMany({
    where: { OR: [{ removedBefore: null }, { removedBefore: { lt: removedBefore } }] },
    data: { removedBefore },
  });
  await removeExpired(app.store, removedBefore.getTime());
  app.log.info(removed, "Retention removed old records");
  return removed;
}

export async function saveRetention(settings: Settings, days: number | null, by: string, now: number): Promise<void> {
  const change = { days, changedBy: by, changedAt: new Date(now) };
  await settings.retention.upsert({ where: ONLY_ROW, create: { ...ONLY_ROW, ...change }, update: change });
}

function countRecords({ turns, context_readings, compactions, billing_records }: Expired): number {
  return turns + context_readings + compactions + billing_records;
}

/** A preview that `viewer` may go on to confirm. */
export async function showRetention(app: App, days: number, viewer: string, now: number): Promise<RetentionPreview> {
  const preview = await previewRetention(app, days, now);
  const records = countRecords(preview);
  await app.settings.shownRetention
    .upsert({ where: { viewer_days: { viewer, days } }, create: { viewer, days, records }, update: { records } })
    // A full disk is when the preview is most wanted.
    .catch((err: unknown) => app.log.warn({ err }, "A preview of retention could not be noted"));
  return preview;
}

/** Refuses to remove anything unconfirmed, or more than `by` was last shown. The refusal shows it in its turn. */
async function refuseUnseenLoss(app: App, days: number, confirm: boolean, by: string, now: number): Promise<void> {
  const shown = await app.settings.shownRetention.findUnique({ where: { viewer_days: { viewer: by, days } } });
  if (confirm && !shown) return;
  const preview = await showRetention(app, days, by, now);
  const unseen = countRecords(preview) - (confirm && shown ? shown.records : 0);
  if (unseen <= 0) return;
  const effect = `Keeping ${counted(days, "day")} removes ${expiredInWords(preview)} from before ${preview.before} for good`;
  throw new Failure(
    409,
    confirm
      ? `${effect}: ${count(unseen)} more than you were shown. Nothing was changed. To go ahead, confirm again.`
      : `${effect}. Nothing was changed. To go ahead, send "confirm": true.`,
  );
}

/** Saves the setting and applies it. */
export async function changeRetention(
  app: App,
  { days, confirm }: z.output<typeof retentionChangeSchema>,
  by: string,
  now: number,
): Promise<Retention & { removed: RetentionPreview | null }> {
  if (days !== null) await refuseUnseenLoss(app, days, confirm, by, now);
  await app.settings.shownRetention.deleteMany({ where: { viewer: by } });
  await saveRetention(app.settings, days, by, now);
  const removed = await applyRetention(app, now);
  return { ...(await readRetention(app.settings, now)), removed };
}
