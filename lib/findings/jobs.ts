import { type App, datasetOf, type Job } from "@/lib/server/app";
import { DAY, MINUTE, NO_END } from "@/lib/time/units";
import { actionsInForce, endActions } from "./actions";
import { findProblems } from "./problems";

/** Ends the acknowledgement of each finding that has resolved, so that it is open again whenever it returns. */
export async function endAcknowledgements(app: App): Promise<void> {
  const now = Date.now();
  const acknowledged = (await actionsInForce(app.settings, now)).filter(({ action }) => action === "acknowledge");
  if (acknowledged.length === 0) return;
  const service = [...new Set(acknowledged.flatMap(({ place }) => place.service ?? []))];
  const problems = await findProblems(
    app.settings,
    await datasetOf(app),
    { from: now - DAY, to: NO_END, filters: { service } },
    now,
  );
  const resolved = problems.flatMap(({ findings }) => findings).filter(({ state }) => state === "resolved");
  await endActions(
    app.settings,
    "acknowledge",
    resolved.map(({ id }) => id),
  );
}

export const FINDING_JOBS: readonly Job[] = [
  { name: "end acknowledgements", every: 5 * MINUTE, run: endAcknowledgements },
];
