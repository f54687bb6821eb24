import { MINUTE } from "@/lib/time/units";
import { modelKey } from "./model-name";
import { partitionPoint } from "./partition-point";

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

export function coversModel(declaration: Pick<Place, "model">, model: string): boolean {
  return !declaration.model || modelKey(declaration.model) === modelKey(model);
}

function specificity({ model, instance, route, version }: Declaration): number {
  return (model ? 8 : 0) + (instance ? 4 : 0) + (route ? 2 : 0) + (version ? 1 : 0);
}

/** Of declarations in time order, how many are no later than `ts`. */
export function countUntil(declarations: readonly Declaration[], ts: number): number {
  return partitionPoint(declarations, (declaration) => declaration.ts <= ts);
}

/** For each line of a history, where the nearest earlier one that is more specific lies, or -1. */
const moreSpecific = new WeakMap<readonly Declaration[], number[]>();

function linkMoreSpecific(startups: readonly Declaration[]): number[] {
  const ranks = startups.map(specificity);
  const links: number[] = [];
  for (const [index, rank] of ranks.entries()) {
    let earlier = index - 1;
    while (earlier >= 0 && (ranks[earlier] ?? 0) <= rank) earlier = links[earlier] ?? -1;
    links.push(earlier);
  }
  return links;
}

/** Of startups in time order, the one in force at `ts`: the most specific of the latest start, then the latest. */
export function inForce(startups: readonly Declaration[], ts: number): Declaration | undefined {
  let winner = countUntil(startups, ts) - 1;
  if (winner < 1) return startups[winner];
  const first = countUntil(startups, (startups[winner]?.ts ?? 0) - ONE_START - 1);
  // A serverless fleet starts thousands of times within one `ONE_START`.
  const links = moreSpecific.getOrInsertComputed(startups, linkMoreSpecific);
  for (let rival = links[winner] ?? -1; rival >= first; rival = links[rival] ?? -1) winner = rival;
  return startups[winner];
}

type History = readonly Declaration[];

const NONE: History = [];

/** A history this short is filtered faster than it is looked up. */
const SHORT = 8;

const inTimeOrder = (a: Declaration, b: Declaration): number => a.ts - b.ts || (a.id < b.id ? -1 : 1);

/** Declarations by the fields that they name. One that leaves a field out applies to every value of it. */
class Index {
  readonly #children = new Map<string, Index>();
  #groups: Map<string, Declaration[]> | undefined;

  constructor(
    private readonly history: History,
    private readonly fields: readonly (keyof Place)[],
  ) {}

  /** In time order. Places with the same history get the same list, so it is built once. */
  find(place: Place): History {
    const [field] = this.fields;
    if (!field) return this.history;
    const fits = (line: Declaration): boolean => this.fields.every((name) => !line[name] || line[name] === place[name]);
    if (this.history.length <= SHORT) return this.history.filter(fits);
    this.#groups ??= Map.groupBy(this.history, (line) => line[field]);
    const value = this.#groups.has(place[field]) ? place[field] : "";
    const [own = NONE, common = NONE] = [value ? this.#groups.get(value) : NONE, this.#groups.get("")];
    // Were these kept, a fleet's every instance would hold a copy of what is common.
    if (value && own.length <= SHORT) return [...own, ...common].filter(fits).sort(inTimeOrder);
    const narrow = (): Index => new Index([...own, ...common].sort(inTimeOrder), this.fields.slice(1));
    return this.#children.getOrInsertComputed(value, narrow).find(place);
  }
}

/** The one matcher of startups to turns. */
export class Declarations {
  readonly #byService: Map<string, Index>;
  readonly #byVersion = new WeakMap<History, Index>();
  readonly #firstOwnStarts = new WeakMap<History, Declaration | undefined>();
  readonly #chosen = new WeakMap<History, Map<string, History>>();

  constructor(declarations: readonly Declaration[]) {
    const services = Map.groupBy(declarations, ({ service }) => service).entries();
    this.#byService = new Map(
      services.map(([service, own]) => [service, new Index(own.sort(inTimeOrder), ["instance", "route", "env"])]),
    );
  }

  /** Startups and configs of the process and code path at `place`, whatever model or release they name, in time order. */
  ofProcess(place: Place): History {
    return this.#byService.get(place.service)?.find(place) ?? NONE;
  }

  /** Those of the process and its release that pass `test`, which `name` stands for. */
  #startups(place: Place, name: string, test: (startup: Declaration) => boolean): History {
    const choose = (lines: History): History => lines.filter((line) => line.type === "startup" && test(line));
    const history = this.ofProcess(place);
    const byVersion = (): Index => new Index(history, ["version"]);
    const lines = (
      history.length <= SHORT ? byVersion() : this.#byVersion.getOrInsertComputed(history, byVersion)
    ).find(place);
    if (lines.length <= SHORT) return choose(lines);
    return this.#chosen.getOrInsertComputed(lines, () => new Map()).getOrInsertComputed(name, () => choose(lines));
  }

  /** The startups that apply at `place`, in time order; with `setting`, only those that give it. */
  startupsFor(place: Place, setting?: Setting): History {
    const applies = (line: Declaration): boolean =>
      coversModel(line, place.model) && (!setting || line[setting] !== null);
    return this.#startups(place, `${setting} ${place.model}`, applies);
  }

  /** The first startup that names the instance at `place`. */
  firstOwnStart(place: Place): Declaration | undefined {
    const history = this.ofProcess(place);
    const find = (): Declaration | undefined => history.find((line) => line.type === "startup" && line.instance);
    return history.length <= SHORT ? find() : this.#firstOwnStarts.getOrInsertComputed(history, find);
  }

  declaring(setting: Setting, place: Place, ts: number): Declaration | undefined {
    return inForce(this.startupsFor(place, setting), ts);
  }

  /** The startups that can lend their model to a context reading that names none, in time order. */
  namingModel(place: Place): History {
    return this.#startups(place, "naming a model", ({ model }) => model !== "");
  }
}
