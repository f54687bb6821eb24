import { TURN_COLUMNS } from "@/lib/exports/turns";
import { Failure } from "@/lib/failure";
import { brokenShare } from "@/lib/queries/fault-shares";
import { dropTurnList, type ListTally, tallyTurnList } from "@/lib/queries/incidents/turn-lists";
import { type App, datasetOf } from "@/lib/server/app";
import { iso } from "@/lib/time/units";
import { type Figures, readFigures } from "./figures";
import { type Incident, type RevisionListing, selectionOf } from "./incident";
import { writeReport } from "./report/write-report";
import { newTurnList } from "./turn-lists";
import { withoutUsers } from "./without-users";

const MOST_TRIES = 3;

/** The figures and the list are read apart, so a turn that arrives meanwhile can be in one and not the other. */
function agree({ impact, outcomes }: Figures, list: ListTally): boolean {
  return (
    list.turns === impact.turns &&
    list.turns === brokenShare(outcomes).part &&
    list.undelivered_turns === impact.undelivered_turns &&
    list.owed_turns === impact.owed_turns
  );
}

/** Saves the next revision. Of two freezes at once, the one that loses its number takes the following one. */
async function saveRevision(app: App, figures: Figures, turnList: string, by: string): Promise<RevisionListing> {
  const [incidentId, frozen_at] = [figures.incident.id, iso(figures.as_of)];
  for (;;) {
    const number = (await app.settings.incidentRevision.count({ where: { incidentId } })) + 1;
    const report = writeReport(figures, { number, by });
    const { verdict } = report;
    const json = { report: JSON.stringify(report), figures: JSON.stringify(figures) };
    try {
      await app.settings.incidentRevision.create({
        data: {
          incidentId,
          number,
          frozenAt: frozen_at,
          by,
          turnList,
          turnColumns: TURN_COLUMNS.length,
          verdict,
          ...json,
        },
      });
      return { number, frozen_at, by, verdict };
    } catch (error) {
      if (!(await app.settings.incidentRevision.count({ where: { incidentId, number } }))) throw error;
    }
  }
}

/** Fixes the report, its figures and its broken turns for good, as a new revision. */
export async function freeze(app: App, incident: Incident, by: string): Promise<RevisionListing> {
  // The end of an ongoing incident stays put between tries, so that the turns on their way can all arrive.
  const now = Date.now();
  for (let tries = 0; tries < MOST_TRIES; tries++) {
    const data = await datasetOf(app);
    const list = await newTurnList(app, data, selectionOf(incident, now));
    let revision: RevisionListing | undefined;
    try {
      const [figures, tally] = await Promise.all([
        readFigures(app, data, incident, now),
        tallyTurnList(data.engine, list),
      ]);
      if (agree(figures, tally)) revision = await saveRevision(app, await withoutUsers(data, figures), list, by);
    } finally {
      if (!revision) await dropTurnList(data.engine, list);
    }
    if (revision) return revision;
  }
  throw new Failure(
    503,
    "Broken turns in this range are still arriving, so nothing was frozen. Try again once they have.",
  );
}
