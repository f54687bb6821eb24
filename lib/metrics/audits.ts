import type { Breakdown, Split } from "@/lib/queries/breakdown";
import { completeness } from "@/lib/queries/completeness";
import { type CostFigures, cost } from "@/lib/queries/cost";
import type { Dataset, Selection } from "@/lib/queries/dataset";
import { type Latency, withLatency } from "@/lib/queries/latency/latency";
import { tidy } from "@/lib/queries/priced";
import { type TruncationFigures, truncation } from "@/lib/queries/truncation";
import { WINDOW_STATUSES, type WindowRow } from "@/lib/queries/windows/row";
import { windows } from "@/lib/queries/windows/windows";
import { OUTCOMES } from "@/lib/records/outcome";
import { DAY, SECOND } from "@/lib/time/units";
import type { Family, Labels, Sample } from "./gauges";

/** Names come from logs, so there is no other limit to how many series they could make. */
export const MOST_GROUPS = 100;

const SPLIT: Split = { groupBy: ["env", "service", "route", "model"], limit: MOST_GROUPS };
const BILLINGS = ["free", "paid", "refunded", "unlabelled"] as const;

type Read<Figures> = (figures: Figures) => number | null;

function each<Figures>({ rows }: Breakdown<Figures>, read: Read<Figures>, labels: Labels = {}): Sample[] {
  return rows.map((row) => [{ ...row.group, ...labels }, read(row)]);
}

/** For a figure that adds up: the groups left off come as one more series, so that sum() is still exact. */
function summable<Figures extends { turns: number }>(
  breakdown: Breakdown<Figures>,
  read: Read<Figures>,
  labels: Labels = {},
): Sample[] {
  const { rows, total } = breakdown;
  const rest = (of: Read<Figures>): number => rows.reduce((left, row) => left - (of(row) ?? 0), of(total) ?? 0);
  const samples = each(breakdown, read, labels);
  if (rest(({ turns }) => turns) === 0 || read(total) === null) return samples;
  return [...samples, [{ overflow: "true", ...labels }, Math.max(0, tidy(rest(read)))]];
}

function truncationFamilies(figures: Breakdown<TruncationFigures>): Family[] {
  const faults = Object.keys(figures.total.judged_outcomes) as (keyof TruncationFigures["judged_outcomes"])[];
  return [
    {
      name: "turns",
      help: "Turns in the range, by outcome.",
      samples: OUTCOMES.flatMap((outcome) => summable(figures, ({ outcomes }) => outcomes[outcome], { outcome })),
    },
    {
      name: "judged_turns",
      help: "Turns that count in the rates.",
      samples: summable(figures, ({ judged }) => judged),
    },
    {
      name: "faulty_turns",
      help: "Judged turns that were truncated, starved, empty or suspect.",
      samples: faults.flatMap((outcome) => summable(figures, (row) => row.judged_outcomes[outcome], { outcome })),
    },
    {
      name: "truncation_ratio",
      help: "Share of judged turns that were truncated or starved.",
      samples: each(figures, (row) => row.truncation_rate),
    },
    {
      name: "empty_ratio",
      help: "Share of judged turns with a text length that were empty.",
      samples: each(figures, (row) => row.empty_rate),
    },
    {
      name: "suspect_ratio",
      help: "Share of judged turns that ended at the cap without saying so.",
      samples: each(figures, (row) => row.suspect_rate),
    },
    {
      name: "calls",
      help: "Turns that count in the error rate: all but probes and remainders.",
      samples: summable(figures, ({ calls }) => calls),
    },
    {
      name: "failed_calls",
      help: "Calls that ended in an error.",
      samples: summable(figures, (row) => row.failed_calls),
    },
    { name: "error_ratio", help: "Share of calls that failed.", samples: each(figures, (row) => row.error_rate) },
    {
      name: "refused_turns",
      help: "Judged turns that were refused or filtered.",
      samples: summable(figures, (row) => row.judged_refusals),
    },
    {
      name: "refusal_ratio",
      help: "Share of judged turns that were refused or filtered.",
      samples: each(figures, (row) => row.refusal_rate),
    },
  ];
}

function latencyFamilies(figures: Breakdown<Latency>): Family[] {
  const times = { duration: "duration", ttft: "time to first token" };
  return (["duration", "ttft"] as const).flatMap((time) =>
    ([50, 95] as const).map((percentile) => ({
      name: `${time}_p${percentile}_seconds`,
      help: `The ${percentile}th percentile of the ${times[time]} of answered calls, within 2%.`,
      samples: each(figures, (row) => {
        const milliseconds = row[`${time}_p${percentile}_ms`];
        return milliseconds === null ? null : tidy(milliseconds / SECOND);
      }),
    })),
  );
}

function costFamilies(figures: Breakdown<CostFigures>): Family[] {
  const byBilling = (figure: "turns" | "cost_usd" | "unpriced_turns" | "partial_turns"): Sample[] =>
    BILLINGS.flatMap((billing) => summable(figures, (row) => row[billing][figure], { billing }));
  return [
    { name: "billed_turns", help: "Turns in the range, by billing.", samples: byBilling("turns") },
    { name: "cost_usd", help: "What the priced turns cost.", samples: byBilling("cost_usd") },
    { name: "unpriced_turns", help: "Turns whose cost is unknown.", samples: byBilling("unpriced_turns") },
    { name: "partial_turns", help: "Turns whose cost is a lower bound.", samples: byBilling("partial_turns") },
    {
      name: "cost_per_free_turn_usd",
      help: "Cost of free turns, retries included, per first attempt.",
      samples: each(figures, (row) => row.cost_per_free_turn_usd),
    },
    {
      name: "paid_broken_turns",
      help: "Broken turns that users paid for and no retry made good.",
      samples: summable(figures, (row) => row.paid_broken.turns),
    },
  ];
}

function windowFamilies(rows: readonly WindowRow[]): Family[] {
  const worst = (read: Read<WindowRow>, labels: Labels = {}): Sample[] =>
    rows.slice(0, MOST_GROUPS).map((row) => {
      const { env, service, route, provider, model } = row;
      return [{ env, service, route, provider, model, ...labels }, read(row)];
    });
  const isBlind = ({ status }: WindowRow): boolean => status === "undeclared" || status === "unobserved";
  return [
    {
      name: "window_rows",
      help: "Rows of the Windows page, by status.",
      samples: WINDOW_STATUSES.map((status) => [{ status }, rows.filter((row) => row.status === status).length]),
    },
    {
      name: "window_tokens",
      help: "The context window that was declared, and the one used at run time.",
      samples: (["declared", "runtime"] as const).flatMap((source) => worst((row) => row[source], { source })),
    },
    {
      name: "window_mismatch",
      help: "1 where the two windows differ, 0 where they agree, absent where either is unknown.",
      samples: worst((row) => (isBlind(row) ? null : Number(row.status === "mismatch"))),
    },
    {
      name: "window_restart_pending",
      help: "1 where the config has changed since the last startup.",
      samples: worst((row) => Number(row.restart_pending)),
    },
  ];
}

/** The three audits over a range, from the same queries as the pages. */
export async function auditFamilies(data: Dataset, selection: Selection, now: number): Promise<Family[]> {
  const [outcomes, spend, windowRows, { services }] = await Promise.all([
    withLatency(data, selection, SPLIT, truncation(data, selection, SPLIT)),
    cost(data, selection, SPLIT),
    windows(data, selection, false),
    completeness(data, { ...selection, from: now - DAY }),
  ]);
  return [
    { name: "range_seconds", help: "How far back the audits look.", samples: [[{}, (now - selection.from) / SECOND]] },
    ...truncationFamilies(outcomes),
    ...latencyFamilies(outcomes),
    ...costFamilies(spend),
    ...windowFamilies(windowRows),
    {
      name: "last_turn_timestamp_seconds",
      help: "The time of the latest turn, for the busiest services of the last 24 hours.",
      samples: services.map(({ service, last_ts }) => [{ service }, last_ts / SECOND]),
    },
  ];
}
