import { hash } from "node:crypto";
import { type App, stateOf } from "@/lib/server/app";
import type { Settings } from "@/lib/settings/settings";
import { DAY, floorTo, MINUTE } from "@/lib/time/units";
import { SAMPLES_KEPT, type ServiceTally, Tally } from "./tally";

interface Unsaved {
  tally: Tally;
  lastSeen: Map<string, number>;
  saving: Promise<unknown>;
}

function unsavedOf(app: App): Unsaved {
  return stateOf(app, "source activity", () => ({
    tally: new Tally(),
    lastSeen: new Map(),
    saving: Promise.resolve(),
  }));
}

/** Kept in memory until the next save, since a write to the settings would cost more than a small post does. */
export function noteActivity(app: App, tally: Tally): void {
  const unsaved = unsavedOf(app);
  unsaved.tally.add(tally);
  for (const service of tally.services.keys()) unsaved.lastSeen.set(service, Date.now());
}

async function saveService(settings: Settings, service: string, tally: ServiceTally, seen: Date): Promise<void> {
  await settings.source.upsert({ where: { service }, create: { service, lastSeen: seen }, update: { lastSeen: seen } });
  if (tally.newestTurn > 0) {
    const newestTurn = new Date(tally.newestTurn);
    const older = [{ newestTurn: null }, { newestTurn: { lt: newestTurn } }];
    await settings.source.updateMany({ where: { service, OR: older }, data: { newestTurn } });
  }
  const minute = new Date(floorTo(seen.getTime(), MINUTE));
  for (const [format, { accepted, skipped, rejected }] of tally.byFormat) {
    await settings.sourceMinute.upsert({
      where: { service_minute_format: { service, minute, format } },
      create: { service, minute, format, accepted, skipped, rejected },
      update: { accepted: { increment: accepted }, skipped: { increment: skipped }, rejected: { increment: rejected } },
    });
  }
  for (const [described, sample] of tally.samples) {
    const kind = hash("sha256", described, "base64url");
    const saved = { ...sample, seen, keys: JSON.stringify(sample.keys) };
    await settings.sourceSample.upsert({
      where: { service_kind: { service, kind } },
      create: { service, kind, ...saved },
      update: saved,
    });
  }
  for (const verdict of new Set([...tally.samples.values()].map((sample) => sample.verdict))) {
    const surplus = await settings.sourceSample.findMany({
      where: { service, verdict },
      orderBy: { seen: "desc" },
      skip: SAMPLES_KEPT,
    });
    if (surplus.length === 0) continue;
    await settings.sourceSample.deleteMany({ where: { service, kind: { in: surplus.map(({ kind }) => kind) } } });
  }
}

/** Resolves once all that was noted so far can be read back. */
export function saveActivity(app: App): Promise<void> {
  const unsaved = unsavedOf(app);
  const { tally, lastSeen } = unsaved;
  Object.assign(unsaved, { tally: new Tally(), lastSeen: new Map() });
  const saved = unsaved.saving.then(async () => {
    for (const [service, each] of tally.services) {
      await saveService(app.settings, service.toWellFormed(), each, new Date(lastSeen.get(service) ?? Date.now()));
    }
  });
  unsaved.saving = saved.catch(() => undefined);
  return saved;
}

/** A service that went quiet keeps its last day, which says what it used to send. */
export async function forgetOldActivity(settings: Settings): Promise<void> {
  for (const { service, lastSeen } of await settings.source.findMany()) {
    const before = new Date(lastSeen.getTime() - DAY);
    await settings.sourceMinute.deleteMany({ where: { service, minute: { lt: before } } });
    await settings.sourceSample.deleteMany({ where: { service, seen: { lt: before } } });
  }
}
