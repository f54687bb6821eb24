import { Failure } from "@/lib/failure";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { NO_END } from "@/lib/time/units";
import { type ActionName, act, actionsInForce, endActions, type Target, type Targets } from "./actions";
import type { Episode } from "./episodes/episode";
import { cutsAcrossPlaces, writeFilters } from "./finding-turns";
import { type FindingStores, readProblems, selectProblems, withoutOutcome } from "./problems";
import type { Finding, Problem } from "./types";

export interface Located {
  finding: Finding;
  problem: Problem;
  /** What an action on the finding applies to: the whole problem if it is the head, or else itself. */
  covered: Finding[];
}

export function locate(problems: readonly Problem[], id: string): Located | undefined {
  for (const problem of problems) {
    const finding = problem.findings.find((member) => member.id === id);
    if (finding) return { finding, problem, covered: finding === problem.head ? problem.findings : [finding] };
  }
  return undefined;
}

export const NOT_IN_RANGE = "There is no such finding in this range. Give the from and to in which it was found.";

export async function lookUp(
  app: FindingStores,
  data: Dataset,
  selection: Selection,
  id: string,
): Promise<Located | undefined> {
  return locate(await readProblems(app, data, selection), id);
}

function isWithin(place: Filters, filters: Filters): boolean {
  return entriesOf(filters).every(([name, values]) => place[name]?.some((value) => values.includes(value)) ?? true);
}

/** As the selection shows it. If that is not at all, or only an episode that is over, as it last stood. */
async function findAmongEpisodes(
  stores: FindingStores,
  data: Dataset,
  all: readonly Episode[],
  selection: Selection,
  id: string,
): Promise<Targets | undefined> {
  const latest = all.findLast(({ findingId }) => findingId === id);
  if (!latest) return undefined;
  const locateIn = async (range: Selection): Promise<Located | undefined> =>
    locate(await selectProblems(stores, data, all, range, Date.now()), id);
  const shown = await locateIn(selection);
  const isCurrent = shown && (shown.finding.state !== "resolved" || latest.resolvedAt !== null);
  const found = isCurrent
    ? shown
    : await locateIn({ ...withoutOutcome(selection), from: latest.span.from, to: NO_END });
  return found && { covered: found.covered, isHead: found.problem.id === id };
}

/** Detectors run only for filters that cut across places, and only if this process has not listed the finding. */
async function findTargets(
  app: FindingStores,
  data: Dataset,
  selection: Selection,
  id: string,
): Promise<Targets | undefined> {
  const { episodes } = app;
  const { filters } = withoutOutcome(selection);
  const isStored = !cutsAcrossPlaces(filters);
  const known = isStored ? (await episodes.read()).episodes : episodes.memory.foundAmong.get(writeFilters(filters));
  const found = await findAmongEpisodes(app, data, known ?? [], selection, id);
  if (found) return found;

  const listed = episodes.memory.listed.get(id);
  const covered = listed?.covered.filter(({ place }) => isWithin(place, filters));
  if (listed && covered?.[0]?.id === id) return { ...listed, covered };
  if (isStored) return undefined;
  return findAmongEpisodes(app, data, await episodes.findAmong({ ...selection, filters }, Date.now()), selection, id);
}

/** Acknowledges or mutes a finding, and answers what that covered. */
export async function respond(
  app: FindingStores,
  data: Dataset,
  selection: Selection,
  id: string,
  action: ActionName,
  how: Parameters<typeof act>[3],
): Promise<{ finding: Target; covered: readonly Target[] }> {
  const [finding, ...others] = (await findTargets(app, data, selection, id))?.covered ?? [];
  if (!finding) throw new Failure(404, "There is no such finding.");
  // There is nothing to be on in an episode that is over.
  const covered = [finding, ...others.filter(({ state }) => action === "mute" || state !== "resolved")];
  await act(app.settings, action, covered, how);
  return { finding, covered };
}

/** The findings that one action muted together with this one, in the range or not. */
async function findMutedWith({ settings }: FindingStores, id: string, filters: Filters): Promise<string[]> {
  const mutes = (await actionsInForce(settings, Date.now())).filter(({ action }) => action === "mute");
  const own = mutes.findLast(({ findingId }) => findingId === id);
  return mutes
    .filter(({ at, by, place }) => at === own?.at && by === own.by && isWithin(place, filters))
    .map(({ findingId }) => findingId);
}

/** Undoes that, for a finding that is gone too. It answers the ids that it looked at. */
export async function undo(
  app: FindingStores,
  data: Dataset,
  selection: Selection,
  id: string,
  action: ActionName,
): Promise<string[]> {
  const { covered = [], isHead = false } = (await findTargets(app, data, selection, id)) ?? {};
  const others =
    action === "mute" && isHead ? await findMutedWith(app, id, selection.filters) : covered.map((target) => target.id);
  const ids = [...new Set([id, ...others])];
  if ((await endActions(app.settings, action, ids)) > 0) return ids;
  throw new Failure(404, `That finding is not ${action === "mute" ? "muted" : "acknowledged"}.`);
}
