import { topicsText } from "@/lib/compare/wording";
import { type Severity, severityRank } from "@/lib/findings/kinds";
import type { Finding } from "@/lib/findings/types";
import type { TruncationFigures } from "@/lib/queries/truncation";
import { count, counted, percent } from "@/lib/text/figures";
import { iso, parseDuration } from "@/lib/time/units";
import { describeComparison, excuseByBaseline, findLack, readBaseline } from "./check-baseline";
import { Client } from "./client";
import { printable } from "./printable";

export const CHECKED_FIELDS = ["service", "env", "route", "version", "model", "instance"] as const;

const EXIT = { passed: 0, failed: 2, noData: 3 } as const;

type CheckOptions = Partial<Record<(typeof CHECKED_FIELDS)[number], string[]>> & {
  baseline?: string;
  since: string;
  failOn: Severity;
  minTurns: number;
};

/** Why a finding does not fail the check, if it does not. Acknowledging one does not make it go away. */
function excuseOf({ state, mute, severity }: Finding, failOn: Severity): string | undefined {
  if (mute) return "muted";
  if (state === "resolved") return "resolved";
  return severityRank(severity) < severityRank(failOn) ? severity : undefined;
}

function lackOf({ turns, judged, failed_calls }: TruncationFigures, minTurns: number): string | undefined {
  if (turns === 0) return "no turns";
  const hint = failed_calls < turns ? " (is stop_reason sent?)" : "";
  if (judged === 0) return `${counted(turns, "turn")}, but none that can be judged${hint},`;
  return judged < minTurns ? `only ${count(judged)} of the ${counted(minTurns, "judged turn")} needed` : undefined;
}

/** A rate that is unknown is left out. */
function describeRates({ truncation_rate, error_rate, refusal_rate }: TruncationFigures): string {
  return [
    truncation_rate !== null && `${percent(truncation_rate)} cut off`,
    refusal_rate && `${percent(refusal_rate)} refused`,
    error_rate !== null && `${percent(error_rate)} of calls failed`,
  ]
    .filter(Boolean)
    .join(", ");
}

async function checkOne(client: Client, options: CheckOptions): Promise<number> {
  const filters = CHECKED_FIELDS.flatMap((field) => (options[field] ?? []).map((value) => [field, value]));
  const query = new URLSearchParams([["from", `now-${options.since}`], ...filters]);
  const read = async (name: string, limit: number) =>
    (await client.get(`/api/v1/${name}?${query}&limit=${limit}`)).json();
  const [{ total }, { findings }]: [{ total: TruncationFigures }, { findings: Finding[] }] = await Promise.all([
    read("truncation", 1),
    read("findings", 10_000),
  ]);
  const { version: [version] = [], baseline, minTurns } = options;
  const against =
    version && baseline && total.turns > 0
      ? await readBaseline(client, query, { version, baseline, minTurns })
      : undefined;

  const where =
    `${filters.map((pair) => `${printable(pair.join("="))} `).join("")}in the last ${options.since}`.replace(
      /^\w+=/,
      "for $&",
    );
  const excuse = (finding: Finding): string | undefined =>
    excuseOf(finding, options.failOn) ?? (against && excuseByBaseline(against, finding));
  const failing = findings.filter((finding) => !excuse(finding));
  const worse = against?.worse.map(({ name }) => name) ?? [];
  const reasons = [
    worse.length > 0 && `worse than ${printable(baseline ?? "")} in ${topicsText(worse)}`,
    failing.length > 0 && counted(failing.length, "finding"),
  ].filter(Boolean);
  const lack = lackOf(total, minTurns) ?? (against && findLack(against, minTurns));
  if (reasons.length > 0) console.log(`FAILED: ${reasons.join(", with ")} ${where}.`);
  else if (lack) console.log(`NO DATA: ${lack} ${where}.`);
  else console.log(`PASSED: ${counted(total.judged, "judged turn")} ${where}, ${describeRates(total)}.`);
  if ((reasons.length > 0 || lack) && total.failed_calls > 0) {
    console.log(
      `${percent(total.error_rate)} of calls failed (${count(total.failed_calls)} of ${count(total.calls)}).`,
    );
  }
  if (against?.comparison.a.turns) console.log(`\n${describeComparison(against).join("\n")}`);

  for (const { severity, title, advice } of failing)
    console.log(`\n${severity}: ${printable(title)}\n  ${printable(advice)}`);
  for (const finding of findings.filter((found) => !failing.includes(found))) {
    console.log(`\nignored (${excuse(finding)}): ${printable(finding.title)}`);
  }
  if (reasons.length === 0) return lack ? EXIT.noData : EXIT.passed;
  // A fixed range, so that the link in a build log still shows this tomorrow.
  const now = Date.now();
  const range = [
    ["from", iso(now - (parseDuration(options.since) ?? 0))],
    ["to", iso(now)],
  ];
  if (against && worse.length > 0) console.log(`\n${client.url}/compare?${against.query}&to=${iso(now)}`);
  if (failing.length > 0) console.log(`\n${client.url}/findings?${new URLSearchParams([...range, ...filters])}`);
  return EXIT.failed;
}

/** Prints the verdict on the latest turns, and gives the exit code. A busy service must not vouch for a silent one. */
export async function check(options: CheckOptions): Promise<number> {
  const { version = [], baseline } = options;
  if (baseline !== undefined && version.length !== 1)
    throw new Error("--baseline needs one --version to compare with it.");
  if (baseline !== undefined && baseline === version[0]) throw new Error("--baseline must differ from --version.");
  const client = new Client();
  const codes: number[] = [];
  for (const service of options.service?.map((name) => [name]) ?? [undefined]) {
    codes.push(await checkOne(client, { ...options, service }));
  }
  return codes.includes(EXIT.failed) ? EXIT.failed : Math.max(...codes);
}
