import { Random } from "@/lib/demo/random";
import { readProblems } from "@/lib/findings/problems";
import { datasetOf } from "@/lib/server/app";
import { RollupBuilder } from "@/lib/store/rollups/builder";
import { floorTo, HOUR } from "@/lib/time/units";
import { sendRecords } from "../support/send-records";

/** Four hours that ended a while ago. */
export const END = floorTo(Date.now(), HOUR) - 2 * HOUR;
export const SPAN = { from: END - 4 * HOUR, to: END };

export const SEED = process.env.TURNLOG_TEST_SEED ?? "1";

export const serviceOf = (name: string) => name.replace(/\W+/g, "-");

export const rollUp = (app) => new RollupBuilder(app.store).buildAll();

/** Stores each scenario as a service of its own. */
export function play(app, scenarios) {
  const records = scenarios.flatMap(({ name, records }) =>
    records(new Random(SEED, name), SPAN).map((record) => ({ ...record, service: serviceOf(name) })),
  );
  return sendRecords(app, records);
}

export async function problemsIn(app, filters = {}, span = SPAN, now = span.to) {
  await app.episodes.catchUp(now);
  return readProblems(app, await datasetOf(app), { ...span, filters }, now);
}

/** One scenario's findings, in the problems that they are part of. A problem's other services are left out. */
export const at = (problems, name: string) =>
  problems.flatMap((problem) => {
    const findings = problem.findings.filter(({ place }) => place.service[0] === serviceOf(name));
    return findings.length > 0 ? { ...problem, head: findings[0], findings } : [];
  });
