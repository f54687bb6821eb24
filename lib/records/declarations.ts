import { MINUTE } from "@/lib/time/units";
import { modelKey } from "./model-name";

/** Where a turn ran, or what a startup names. "" is absent. */
export interface Place {
  service: string;
  env: string;
  model: string;
  instance: string;
  route: string;
  version: string;
}

/** A startup or config record. */
export interface Declaration extends Place {
  type: "startup" | "config";
  ts: number;
  id: string;
  provider: string;
  context_window: number | null;
  max_output_tokens: number | null;
  compact_at: number | null;
}

export const SETTINGS = ["context_window", "max_output_tokens", "compact_at"] as const;
export type Setting = (typeof SETTINGS)[number];

/** Startups this close together are one start, written as several lines. */
export const ONE_START = 5 * MINUTE;

export function mismatches(runtime: number | null, declared: number | null): boolean {
  return runtime !== null && declared !== null && 10 * Math.abs(runtime - declared) > declared;
}

/** Whether a declaration comes from the process and code path at `place`, whatever model or release it names. */
function sameProcess(declaration: Declaration, place: Place): boolean {
  return (
    declaration.service === place.service &&
    (!declaration.env || declaration.env === place.env) &&
    (!declaration.instance || declaration.instance === place.instance) &&
    (!declaration.route || declaration.route === place.route)
  );
}

function appliesButForModel(declaration: Declaration, place: Place): boolean {
  return sameProcess(declaration, place) && (!declaration.version || declaration.version === place.version);
}

export function coversModel(declaration: Pick<Place, "model">, model: string): boolean {
  return !declaration.model || modelKey(declaration.model) === modelKey(model);
}

function applies(declaration: Declaration, place: Place): boolean {
  return appliesButForModel(declaration, place) && coversModel(declaration, place.model);
}

function specificity({ model, instance, route, version }: Declaration): number {
  return (model ? 8 : 0) + (instance ? 4 : 0) + (route ? 2 : 0) + (version ? 1 : 0);
}

/** Of startups in time order, the one in force at `ts`: the most specific of the latest start, then the latest. */
export function inForce(startups: readonly Declaration[], ts: number): Declaration | undefined {
  let index = startups.findLastIndex((startup) => startup.ts <= ts);
  let winner = startups[index];
  if (!winner) return undefined;
  const earliest = winner.ts - ONE_START;
  for (let rival = startups[--index]; rival && rival.ts >= earliest; rival = startups[--index]) {
    if (specificity(rival) > specificity(winner)) winner = rival;
  }
  return winner;
}

/** The one matcher of startups to turns. */
export class Declarations {
  /** By service, then by instance. */
  readonly #byProcess = new Map<string, Map<string, Declaration[]>>();

  constructor(declarations: readonly Declaration[]) {
    for (const declaration of declarations) {
      const { service, instance } = declaration;
      const byInstance = this.#byProcess.get(service) ?? new Map<string, Declaration[]>();
      this.#byProcess.set(service, byInstance);
      if (!byInstance.get(instance)?.push(declaration)) byInstance.set(instance, [declaration]);
    }
  }

  /** Startups and configs of the process at `place`, in time order. */
  ofProcess(place: Place): Declaration[] {
    const byInstance = this.#byProcess.get(place.service);
    const own = (place.instance && byInstance?.get(place.instance)) || [];
    return own
      .concat(byInstance?.get("") ?? [])
      .filter((declaration) => sameProcess(declaration, place))
      .sort((a, b) => a.ts - b.ts || (a.id < b.id ? -1 : 1));
  }

  /** The startups that apply at `place`, in time order; with `setting`, only those that give it. */
  startupsFor(place: Place, setting?: Setting): Declaration[] {
    return this.ofProcess(place).filter(
      (startup) => startup.type === "startup" && applies(startup, place) && (!setting || startup[setting] !== null),
    );
  }

  declaring(setting: Setting, place: Place, ts: number): Declaration | undefined {
    return inForce(this.startupsFor(place, setting), ts);
  }

  /** The startups that can lend their model to a context reading that names none, in time order. */
  namingModel(place: Place): Declaration[] {
    return this.ofProcess(place).filter(
      (startup) => startup.type === "startup" && startup.model !== "" && appliesButForModel(startup, place),
    );
  }
}
