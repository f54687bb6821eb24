import { MEASURES, type MeasureName } from "@/lib/compare/measures";
import type { ComparedMeasure, NamedComparison } from "@/lib/compare/types";
import { describeChange, figureText, isKnown, moveText, routeText } from "@/lib/compare/wording";
import type { Kind } from "@/lib/findings/kinds";
import type { Finding } from "@/lib/findings/types";
import { FEWEST_TURNS } from "@/lib/statistics/proportions";
import { count, counted, listed, UNKNOWN } from "@/lib/text/figures";
import { DAY, iso } from "@/lib/time/units";
import type { Client } from "./client";
import { printable } from "./printable";

const MOST_NAMED = 5;

/** The findings that only say how high a rate is, which the comparison judges better. */
const MEASURED_KINDS: Partial<Record<Kind, MeasureName>> = {
  truncation: "broken",
  reasoning_starvation: "broken",
  empty_replies: "broken",
  paid_broken: "broken",
  errors: "errors",
  refusals: "refusals",
};

export interface Baseline {
  comparison: NamedComparison;
  worse: ComparedMeasure[];
  /** The ids of the findings that the baseline has too. */
  findings: Set<string>;
  /** It had too few turns in the range, so the day before was added. */
  isWidened: boolean;
  /** The comparison's parameters. */
  query: URLSearchParams;
}

interface Versions {
  version: string;
  baseline: string;
  minTurns: number;
}

/** `range` has the check's `from` and filters. Once a rollout is over, the baseline's turns all lie before it. */
export async function readBaseline(client: Client, range: URLSearchParams, versions: Versions): Promise<Baseline> {
  const { version, baseline, minTurns } = versions;
  const read = async (name: string, query: URLSearchParams) => (await client.get(`/api/v1/${name}?${query}`)).json();
  const query = new URLSearchParams([...range, ["by", "version"], ["a", baseline], ["b", version]]);
  query.delete("version");
  let comparison: NamedComparison = await read("compare", query);
  const isWidened = comparison.matched_turns.a < Math.max(minTurns, FEWEST_TURNS);
  if (isWidened) {
    query.set("a_from", iso(Math.max(0, Date.parse(comparison.a.from) - DAY)));
    comparison = await read("compare", query);
  }
  query.set("from", comparison.b.from);

  const own = new URLSearchParams([...range, ["limit", "10000"]]);
  own.set("version", baseline);
  own.set("from", comparison.a.from);
  const { findings }: { findings: Finding[] } = await read("findings", own);
  return {
    comparison,
    worse: comparison.measures.filter(({ verdict }) => verdict === "worse"),
    findings: new Set(findings.filter(({ state }) => state !== "resolved").map(({ id }) => id)),
    isWidened,
    query,
  };
}

/** Why a finding is not the release's doing, if it is not. Or else a standing fault would stop every deploy, its fix too. */
export function excuseByBaseline({ comparison, worse, findings }: Baseline, finding: Finding): string | undefined {
  const measure = MEASURED_KINDS[finding.kind];
  if (worse.some(({ name }) => name === measure)) return undefined;
  if (findings.has(finding.id)) return "the baseline has it too";
  const { service, route } = finding.place;
  const routes = comparison.routes.filter(
    (row) => (service?.includes(row.service ?? "") ?? true) && (route?.includes(row.route ?? "") ?? true),
  );
  const isCompared =
    routes.length > 0 && routes.every(({ turns }) => turns.b === 0 || Math.min(turns.a, turns.b) >= FEWEST_TURNS);
  return measure && isCompared ? "not clearly worse than the baseline" : undefined;
}

export function findLack({ comparison }: Baseline, minTurns: number): string | undefined {
  const { a, matched_turns } = comparison;
  const baseline = `the baseline ${printable(a.value ?? "")}`;
  if (a.turns === 0) return `no turns of ${baseline}, even a day earlier,`;
  const [fewer, needed] = [Math.min(matched_turns.a, matched_turns.b), Math.max(minTurns, FEWEST_TURNS)];
  if (fewer >= needed) return undefined;
  return `only ${count(fewer)} of the ${counted(needed, "judged turn")} needed on each side, on routes shared with ${baseline},`;
}

function alignColumns(rows: readonly string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join("  ")
      .trimEnd(),
  );
}

/** The table, and then what it cannot show. */
export function describeComparison({ comparison, worse, isWidened }: Baseline): string[] {
  const { a, b, measures, routes } = comparison;
  const rows = measures.filter(isKnown).map((measure) => {
    const { name, unit, verdict, worse_on } = measure;
    const where = worse_on.length > 0 ? ` on ${counted(worse_on.length, "route")}` : "";
    const change = describeChange(measure);
    return [
      MEASURES[name].label,
      figureText(unit, measure.a),
      figureText(unit, measure.b),
      change ? `${change.text}${change.detail && ` (${change.detail})`}` : UNKNOWN,
      verdict === "worse" ? `WORSE${where}` : verdict,
    ];
  });
  const head = ["Version", printable(a.value ?? ""), printable(b.value ?? ""), "Change, route by route", "Verdict"];
  const unmatched = routes.filter(({ turns }) => turns.a === 0).map(routeText);
  const named =
    unmatched.length > MOST_NAMED
      ? [...unmatched.slice(0, MOST_NAMED), `${count(unmatched.length - MOST_NAMED)} more`]
      : unmatched;
  const notes = [
    ...worse.map((measure) => `${MEASURES[measure.name].label} went ${moveText(measure)}.`),
    unmatched.length > 0 && `The baseline has no turns on ${listed(named)}, so only findings count there.`,
    isWidened && "The baseline had too few turns in the range, so those of the day before it were added.",
  ].flatMap((note) => (note ? [printable(note)] : []));
  const table = alignColumns([head, ["Turns", count(a.turns), count(b.turns)], ...rows]);
  return notes.length > 0 ? [...table, "", ...notes] : table;
}
