import { Failure } from "@/lib/failure";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { entriesOf, type Filters } from "@/lib/records/dimensions";
import { NO_END } from "@/lib/time/units";
import { type Action, type ActionName, act, actionsInForce, endActions, type Target } from "./actions";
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

/**
 * What an action on a finding applies to, itself first: as the selection shows it or, outside that, as it last stood.
 * Detectors run only for filters that cut across places, and only if this process has not listed the finding.
 */
async function findTargets(
  app: FindingStores,
  data: Dataset,
  selection: Selection,
  id: string,
): Promise<readonly Target[]> {
  const { settings, episodes } = app;
  const { filters } = withoutOutcome(selection);
  const isStored = !cutsAcrossPlaces(filters);
  const all: readonly Episode[] | undefined = isStored
    ? (await episodes.read()).episodes
    : episodes.memory.foundAmong.get(writeFilters(filters));
  const latest = all?.findLast(({ findingId }) => findingId === id);
  if (all && latest) {
    const locateIn = async (range: Selection): Promise<Located | undefined> =>
      locate(await selectProblems(settings, data, all, range, Date.now()), id);
    const found = (await locateIn(selection)) ?? (await locateIn({ from: latest.span.from, to: NO_END, filters }));
    if (found) return found.covered;
  }
  const listed = episodes.memory.listed.get(id)?.filter((target) => isWithin(target.place, filters));
  if (listed?.[0]?.id === id) return listed;
  return (isStored ? undefined : await lookUp(app, data, selection, id))?.covered ?? [];
}

function isWithin(place: Filters, filters: Filters): boolean {
  return entriesOf(filters).every(([name, values]) => place[name]?.some((value) => values.includes(value)) ?? true);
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
  const covered = await findTargets(app, data, selection, id);
  const [finding] = covered;
  if (!finding) throw new Failure(404, "There is no such finding.");
  await act(app.settings, action, covered, how);
  return { finding, covered };
}

/** Where a muted problem was unmuted, or the finding is gone, the findings outside the range that were muted with it. */
function mutedWith(id: string, actions: readonly Action[], filters: Filters): string[] {
  const mutes = actions.filter(({ action }) => action === "mute");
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
  const covered = (await findTargets(app, data, selection, id)).map((target) => target.id);
  const isWholeMute = action === "mute" && covered.length > 1;
  const others = isWholeMute
    ? mutedWith(id, await actionsInForce(app.settings, Date.now()), selection.filters)
    : covered;
  const ids = [...new Set([id, ...others])];
  if ((await endActions(app.settings, action, ids)) > 0) return ids;
  throw new Failure(404, `That finding is not ${action === "mute" ? "muted" : "acknowledged"}.`);
}
