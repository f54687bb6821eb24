import type { FormatStates } from "@/lib/ingest/frame-reader";
import type { Settings } from "@/lib/settings/settings";
import { DAY } from "@/lib/time/units";

/** An agent's session can be resumed long after its last line. */
const KEPT_FOR = 180 * DAY;
const KEYS_PER_QUERY = 500;

export async function loadStates(settings: Settings, keys: string[]): Promise<FormatStates> {
  const states: FormatStates = new Map();
  for (let start = 0; start < keys.length; start += KEYS_PER_QUERY) {
    const rows = await settings.formatState.findMany({
      where: { key: { in: keys.slice(start, start + KEYS_PER_QUERY) } },
    });
    for (const { key, state } of rows) states.set(key, JSON.parse(state));
  }
  return states;
}

export async function saveStates(settings: Settings, states: FormatStates): Promise<void> {
  for (const [key, state] of states) {
    const saved = { state: JSON.stringify(state), savedAt: new Date() };
    await settings.formatState.upsert({ where: { key }, create: { key, ...saved }, update: saved });
  }
}

export async function forgetOldStates(settings: Settings): Promise<void> {
  await settings.formatState.deleteMany({ where: { savedAt: { lt: new Date(Date.now() - KEPT_FOR) } } });
}
