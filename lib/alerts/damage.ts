import { hash, randomUUID } from "node:crypto";
import {
  adviseOnDamage,
  isLoss,
  locateDamage,
  nameDamagedFiles,
  summarizeDamage,
  sumRecords,
} from "@/lib/data/damage-words";
import { type App, stateOf } from "@/lib/server/app";
import type { Damage } from "@/lib/store/damage";
import { iso } from "@/lib/time/units";
import { newDelivery, openDamageNotices } from "./deliveries";
import { DAMAGE_KIND, type Notice } from "./notice";
import { wakeSender } from "./sender";

function identify(damage: Damage): string {
  return `${DAMAGE_KIND}-${hash("sha256", locateDamage(damage)).slice(0, 16)}`;
}

function noticeAbout({ config }: App, damage: readonly Damage[], at: string): Notice {
  const ids = damage.map(identify);
  const counted = damage.flatMap(({ table, lost }) => (table === "turns" ? lost : [])).filter(({ records }) => records);
  return {
    alertId: `${DAMAGE_KIND}-${randomUUID()}`,
    event: "firing",
    severity: "critical",
    opened: { at, kind: DAMAGE_KIND, place: {}, severity: "critical" },
    at,
    finding: {
      id: ids[0] ?? DAMAGE_KIND,
      kind: DAMAGE_KIND,
      severity: "critical",
      scope: {},
      place: {},
      title: summarizeDamage(damage),
      advice: `${adviseOnDamage(damage)} ${nameDamagedFiles(damage)}`,
      turns: sumRecords(counted) ?? 0,
      first_seen: at,
      last_seen: at,
    },
    related: [],
    findingIds: ids,
    url: `${config.publicUrl}/settings/status`,
  };
}

/**
 * Tells every channel of lost records, whatever its filter, since they may be any service's. Files that are found
 * together share one alert, which resolves when the last of them has been moved away.
 */
export async function alertOnDamage(app: App, damage: readonly Damage[], now: number): Promise<void> {
  const { settings, store } = app;
  const losses = new Map(damage.filter(isLoss).map((each) => [identify(each), each]));
  const channels = await settings.channel.findMany({ orderBy: { id: "asc" } });
  const told = stateOf(app, "damage alerts", () => ({ about: "" }));
  const about = JSON.stringify([[...losses.keys()], channels.map(({ id }) => id)]);
  if (about === told.about) return;

  await store.locks.unlessHeld("damage alerts", async () => {
    for (const channel of channels) {
      const open = await openDamageNotices(settings, channel.id);
      const known = new Set(open.flatMap(({ findingIds = [] }) => findingIds));
      const fresh = [...losses].flatMap(([id, each]) => (known.has(id) ? [] : each));
      const notices = open
        .filter(({ findingIds = [] }) => !findingIds.some((id) => losses.has(id)))
        .map((notice): Notice => ({ ...notice, event: "resolved", reason: "records", at: iso(now) }));
      if (fresh.length > 0) notices.push(noticeAbout(app, fresh, iso(now)));
      await settings.delivery.createMany({ data: notices.map((notice) => newDelivery(channel, notice, now)) });
    }
    told.about = about;
    wakeSender(app);
  });
}
