import type { FormatStates, StateChange } from "@/lib/ingest/frame-reader";
import { type App, stateOf } from "@/lib/server/app";
import type { Settings } from "@/lib/settings/settings";
import { GroupCommit } from "@/lib/store/group-commit";
import { DAY } from "@/lib/time/units";

/** An agent's session can be resumed long after its last line. */
const KEPT_FOR = 180 * DAY;
const KEYS_PER_QUERY = 500;
const MOST_WAITING_CHANGES = 10_000;

async function loadStates(settings: Settings, keys: string[]): Promise<FormatStates> {
  const states: FormatStates = new Map();
  for (let start = 0; start < keys.length; start += KEYS_PER_QUERY) {
    const rows = await settings.formatState.findMany({
      where: { key: { in: keys.slice(start, start + KEYS_PER_QUERY) } },
    });
    for (const { key, state } of rows) states.set(key, JSON.parse(state));
  }
  return states;
}

async function applyChanges(settings: Settings, changes: readonly StateChange[]): Promise<void> {
  const before = await loadStates(settings, [...new Set(changes.flatMap(({ keys }) => keys))]);
  const states = new Map(before);
  for (const { apply } of changes) apply(states);
  const writes = [...states]
    .filter(([key, state]) => state !== before.get(key))
    .map(([key, state]) => {
      const saved = { state: JSON.stringify(state), savedAt: new Date() };
      return settings.formatState.upsert({ where: { key }, create: { key, ...saved }, update: saved });
    });
  if (writes.length > 0) await settings.$transaction(writes);
}

/** Requests take turns in this process, and the process with the other replicas. Those that wait share one turn. */
export function changeStates(app: App, change: StateChange): Promise<void> {
  const commit = (changes: StateChange[]): Promise<void> =>
    app.store.locks.hold("format states", () => applyChanges(app.settings, changes));
  return stateOf(app, "format states", () => new GroupCommit(commit, MOST_WAITING_CHANGES)).add([change]);
}

export async function forgetOldStates(settings: Settings): Promise<void> {
  await settings.formatState.deleteMany({ where: { savedAt: { lt: new Date(Date.now() - KEPT_FOR) } } });
}
