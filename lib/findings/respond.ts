import { Failure } from "@/lib/failure";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { type ActionName, act, endActions } from "./actions";
import { type FindingStores, readProblems } from "./problems";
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

/** Acknowledges or mutes a finding of this range. */
export async function respond(
  app: FindingStores,
  data: Dataset,
  selection: Selection,
  id: string,
  action: ActionName,
  how: Parameters<typeof act>[3],
): Promise<Located> {
  const found = await lookUp(app, data, selection, id);
  if (!found) throw new Failure(404, NOT_IN_RANGE);
  await act(app.settings, action, found.covered, how);
  return found;
}

/** Undoes that, for a finding that has left the range too. It answers the ids that it looked at. */
export async function undo(
  app: FindingStores,
  data: Dataset,
  selection: Selection,
  id: string,
  action: ActionName,
): Promise<string[]> {
  const ids = (await lookUp(app, data, selection, id))?.covered.map((finding) => finding.id) ?? [id];
  if ((await endActions(app.settings, action, ids)) > 0) return ids;
  throw new Failure(404, `That finding is not ${action === "mute" ? "muted" : "acknowledged"}.`);
}
