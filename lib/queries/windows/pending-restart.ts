import {
  countUntil,
  coversModel,
  type Declaration,
  type Declarations,
  inForce,
  ONE_START,
  type Place,
  SETTINGS,
} from "@/lib/records/declarations";

export interface PendingRestart {
  instance: string;
  config: Declaration;
  startup: Declaration;
}

/** The config that the process at `place` has not yet started with, if any. */
export function pendingRestart(place: Place, declarations: Declarations): PendingRestart | undefined {
  const history = declarations.ofProcess(place);
  const lastStart = history.findLast(({ type }) => type === "startup");
  if (!lastStart) return undefined;
  const since = (ts: number, wanted: Declaration["type"]): Declaration[] =>
    history.slice(countUntil(history, ts - 1)).filter(({ type }) => type === wanted);
  // A config from before the last start was read by that start.
  const configs = since(lastStart.ts, "config");
  if (configs.length === 0) return undefined;
  const lines = since(lastStart.ts - ONE_START, "startup");
  const running = lines.filter((line) => coversModel(line, place.model));
  const startup = inForce(running, lastStart.ts);
  if (!startup) return undefined;

  const own = configs.findLast((config) => coversModel(config, place.model));
  const newModel = configs.findLast((config) => config.model && !lines.some((line) => coversModel(line, config.model)));
  if (newModel && (!own || newModel.ts > own.ts)) return { instance: place.instance, config: newModel, startup };

  const differs = SETTINGS.some((setting) => {
    const declared = inForce(
      running.filter((line) => line[setting] !== null),
      lastStart.ts,
    );
    return own && declared && own[setting] !== null && own[setting] !== declared[setting];
  });
  return own && differs ? { instance: place.instance, config: own, startup } : undefined;
}
