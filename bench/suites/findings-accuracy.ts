import { healthyRecords } from "@/lib/demo/healthy/healthy-records";
import { Random } from "@/lib/demo/random";
import type { Kind } from "@/lib/findings/kinds";
import type { Finding } from "@/lib/findings/types";
import { HIGHEST_LIMIT } from "@/lib/queries/parameters";
import type { JsonObject } from "@/lib/records/types";
import { count, percent } from "@/lib/text/figures";
import { DAY, floorTo, HOUR, type Span } from "@/lib/time/units";
import { FAULTS as SCENARIOS } from "@/tests/findings/faults";
import { INNOCENTS } from "@/tests/findings/innocents";
import {
  CUT,
  CUT_SHORT,
  EMPTY,
  ERROR,
  type Fields,
  REFUSED,
  STARVED,
  SUSPECT,
  times,
  turns,
} from "@/tests/findings/traffic";
import type { TestServer } from "@/tests/support/server";
import { bodiesOf } from "../history";
import { postAll } from "../measure";
import { report } from "../report";
import type { Bench } from "../suite";

const FAULTS: readonly [Kind, Fields][] = [
  ["truncation", CUT],
  ["reasoning_starvation", STARVED],
  ["empty_replies", EMPTY],
  ["hidden_cap", SUSPECT],
  ["cap_not_applied", CUT_SHORT],
];

/** At the rates tried, these are faults only against the day before. */
const RISES: readonly [Kind, Fields][] = [
  ["errors", ERROR],
  ["refusals", REFUSED],
];
const KINDS = [...FAULTS, ...RISES];
const RATES = [0.005, 0.02, 0.1];
const VOLUMES = [
  { perDay: 300, runs: 40 },
  { perDay: 8000, runs: 5 },
];

/** Healthy traffic has a few strays of every sort. */
const STRAYS = 0.001 / FAULTS.length;

const END = floorTo(Date.now(), HOUR);
const last = (length: number): Span => ({ from: END - length, to: END });

/** Each run is a service of its own. Its name is `group`, a slash, and the name that it had. */
function* named(group: string, records: Iterable<JsonObject>): Generator<JsonObject> {
  for (const record of records) yield { ...record, service: `${group}/${record.service ?? ""}` };
}

/** What is above `info` in any of the spans, by group. */
async function raised(
  bench: Bench,
  records: Iterable<JsonObject>,
  spans: readonly Span[],
): Promise<(group: string) => Finding[]> {
  const server: TestServer = await bench.emptyServer();
  await postAll(server, bodiesOf(records, 5000), 2);
  const found: Finding[] = [];
  for (const { from, to } of spans) {
    const range = Object.entries({ from, to, limit: HIGHEST_LIMIT }).map(([name, value]) => [name, String(value)]);
    const { findings, total_findings } = await server.read("findings", range);
    if (total_findings > findings.length)
      throw new Error(`Only ${findings.length} of ${total_findings} findings were read.`);
    found.push(...findings);
  }
  await server.close();
  return (group) =>
    found.filter(({ severity, place }) => severity !== "info" && place.service?.[0]?.startsWith(`${group}/`));
}

/** A healthy day, and then a day with the fault. */
function twoDays(group: string, perDay: number, rate: number, fault: Fields): Iterable<JsonObject> {
  const random = new Random(group, perDay);
  const vary = (progress: number): Fields | false =>
    progress >= 0.5 && random.chance(rate) ? fault : (KINDS.find(() => random.chance(STRAYS))?.[1] ?? false);
  return named(group, turns(random, last(2 * DAY), 2 * perDay, vary));
}

function reportFalseAlarms(what: string, byRun: readonly Finding[][]): void {
  const alarmed = byRun.filter((findings) => findings.length > 0);
  report(`False alarms: ${what}`, alarmed.length, `of ${count(byRun.length)}`, { atMost: 0 }, alarmed[0]?.[0]?.title);
}

async function faultsAt(bench: Bench, perDay: number, runs: number): Promise<void> {
  const groupsOf = (kind: string, rate: number): string[] =>
    times(rate === 0 ? 2 * runs : runs, (run) => `${kind} ${rate} ${run}`);
  function* records(): Generator<JsonObject> {
    for (const [kind, fault] of KINDS) {
      for (const rate of [0, ...RATES])
        for (const group of groupsOf(kind, rate)) yield* twoDays(group, perDay, rate, fault);
    }
  }
  const foundIn = await raised(bench, records(), [last(DAY)]);
  for (const rate of RATES) {
    for (const [kind] of KINDS) {
      const detected = groupsOf(kind, rate).filter((group) => foundIn(group).some((finding) => finding.kind === kind));
      report(`Detected: ${kind}, ${percent(rate)} of ${count(perDay)} turns`, detected.length, `of ${runs}`);
    }
  }
  reportFalseAlarms(`strays among ${count(perDay)} turns`, KINDS.flatMap(([kind]) => groupsOf(kind, 0)).map(foundIn));
}

async function healthyDemos(bench: Bench, perDay: number, runs: number): Promise<void> {
  function* records(): Generator<JsonObject> {
    for (let run = 0; run < runs; run++) yield* named(String(run), healthyRecords(last(3 * DAY), perDay, run));
  }
  const foundIn = await raised(bench, records(), [HOUR, DAY, 3 * DAY].map(last));
  reportFalseAlarms(
    `the healthy demo, ${count(perDay)} turns a day`,
    times(runs, (run) => foundIn(String(run))),
  );
}

async function innocentCases(bench: Bench, runs: number): Promise<void> {
  const cases = times(runs, (run) =>
    INNOCENTS.map((innocent) => ({ ...innocent, group: `${innocent.name} ${run}` })),
  ).flat();
  function* records(): Generator<JsonObject> {
    for (const { group, records } of cases) yield* named(group, records(new Random(group), last(4 * HOUR)));
  }
  const foundIn = await raised(bench, records(), [last(4 * HOUR)]);
  reportFalseAlarms(
    `${INNOCENTS.length} innocent cases`,
    cases.map(({ group }) => foundIn(group)),
  );
}

async function faultyCases(bench: Bench, runs: number): Promise<void> {
  const alarming = SCENARIOS.filter(({ severity }) => severity !== "info");
  const cases = times(runs, (run) => alarming.map((fault) => ({ ...fault, group: `${fault.name} ${run}` }))).flat();
  function* records(): Generator<JsonObject> {
    for (const { group, records } of cases) yield* named(group, records(new Random(group), last(4 * HOUR)));
  }
  const foundIn = await raised(bench, records(), [last(4 * HOUR)]);
  const missed = cases.filter(({ group, kind }) => !foundIn(group).some((finding) => finding.kind === kind));
  report(
    `Missed: ${alarming.length} faulty cases`,
    missed.length,
    `of ${count(cases.length)}`,
    { atMost: 0 },
    missed[0]?.group,
  );
}

/** How often simulated faults are found, and how often healthy traffic raises a warning. */
export async function run(bench: Bench): Promise<void> {
  for (const { perDay, runs } of VOLUMES) await faultsAt(bench, perDay, runs);
  await healthyDemos(bench, 1000, 100);
  await healthyDemos(bench, 30_000, 8);
  await innocentCases(bench, 20);
  await faultyCases(bench, 3);
}
