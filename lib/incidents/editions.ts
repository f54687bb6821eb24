import { TURN_COLUMNS } from "@/lib/exports/turns";
import { Failure } from "@/lib/failure";
import { REFUND_COLUMNS, refundColumnsOf } from "@/lib/queries/incidents/refund-lists";
import { dropTurnList, tallyTurnList } from "@/lib/queries/incidents/turn-lists";
import { expectation, single } from "@/lib/queries/parameters";
import { type App, datasetOf } from "@/lib/server/app";
import { type Figures, readFigures } from "./figures";
import { type Incident, selectionOf } from "./incident";
import type { Report } from "./report/report";
import { writeReport } from "./report/write-report";
import { fromNewList } from "./turn-lists";

/** A revision's number, or the draft that is worked out from the records as they are now. */
export type Edition = number | "draft";

/** The `revision` parameter. Without it: the latest revision, or the draft of an incident that was never frozen. */
export function readEdition(query: URLSearchParams, { revisions }: Incident): Edition {
  const text = single(query, "revision");
  if (text === undefined) return revisions.at(-1)?.number ?? "draft";
  if (text === "draft") return text;
  if (!/^\d{1,9}$/.test(text)) throw expectation("revision", "a revision's number, or draft", text);
  if (revisions.some(({ number }) => number === Number(text))) return Number(text);
  throw new Failure(404, `This incident has no revision ${text}.`);
}

async function frozen(
  app: App,
  incidentId: string,
  number: number,
): Promise<Record<"report" | "figures" | "turnList", string> & { turnColumns: number }> {
  const revision = await app.settings.incidentRevision.findFirst({ where: { incidentId, number } });
  if (!revision) throw new Failure(404, `This incident has no revision ${number}.`);
  return revision;
}

export async function reportOf(
  app: App,
  incident: Incident,
  edition: Edition,
): Promise<{ report: Report; figures: Figures }> {
  if (edition === "draft") {
    const figures = await readFigures(app, await datasetOf(app), incident, Date.now());
    return { report: writeReport(figures), figures };
  }
  const { report, figures } = await frozen(app, incident.id, edition);
  return { report: JSON.parse(report), figures: JSON.parse(figures) };
}

/** How many of a revision's `counted` turns have left its list, which only erasing a user brings about. */
export async function erasedSince(app: App, id: string, number: number, counted: number): Promise<number> {
  return counted - (await tallyTurnList(app.store.engine, (await frozen(app, id, number)).turnList)).turns;
}

/** The columns of an edition's `turns.csv`. */
export async function listColumns(app: App, incident: Incident, edition: Edition): Promise<string[]> {
  const count = edition === "draft" ? TURN_COLUMNS.length : (await frozen(app, incident.id, edition)).turnColumns;
  return [...TURN_COLUMNS.slice(0, count), "fate"];
}

/** The columns of an edition's `refunds.csv`. */
export async function refundColumns(app: App, incident: Incident, edition: Edition): Promise<readonly string[]> {
  return edition === "draft" ? REFUND_COLUMNS : refundColumnsOf((await frozen(app, incident.id, edition)).turnList);
}

/** Reads an edition's list of turns or of refunds. */
export async function* fromTurnList<Page>(
  app: App,
  incident: Incident,
  edition: Edition,
  read: (engine: App["store"]["engine"], list: string) => AsyncGenerator<Page>,
): AsyncGenerator<Page> {
  if (edition === "draft") return yield* fromNewList(app, selectionOf(incident, Date.now()), read);
  yield* read(app.store.engine, (await frozen(app, incident.id, edition)).turnList);
}

/** Removes it with its notes, revisions, share links and lists of turns. */
export async function deleteIncident(app: App, id: string): Promise<void> {
  const revisions = await app.settings.incidentRevision.findMany({
    where: { incidentId: id },
    select: { turnList: true },
  });
  await app.settings.incident.deleteMany({ where: { id } });
  for (const { turnList } of revisions) await dropTurnList(app.store.engine, turnList);
}
