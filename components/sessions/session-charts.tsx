import type { ReactNode } from "react";
import { REST_COLOR, type Series } from "@/components/charts/chart-parts";
import { PriceLink } from "@/components/cost/price-link";
import { outcomeColor } from "@/components/ui/badge";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import type { Call } from "@/lib/queries/sessions/calls";
import { OUTCOMES } from "@/lib/records/outcome";
import { count, listed, percent } from "@/lib/text/figures";
import { type CallAxis, CallChart } from "./call-chart";

interface ChartProps {
  calls: readonly Call[];
  axis: CallAxis;
}

type Plot = [label: string, color: string, valueOf: (call: Call) => number | null];

/** A series with no figure at all is left out, of the legend too. */
function seriesOf(calls: readonly Call[], plots: readonly Plot[]): Series[] {
  return plots
    .map(([label, color, figureOf]) => ({ label, color, values: calls.map(figureOf) }))
    .filter(({ values }) => values.some((value) => value !== null));
}

const CONTEXTS: Plot[] = [
  ...OUTCOMES.map(
    (outcome): Plot => [
      outcome.replace("_", " "),
      outcomeColor(outcome),
      (call) => (call.type === "turn" && call.outcome === outcome ? call.prompt_tokens : null),
    ],
  ),
  ["reading", "var(--color-series-3)", (call) => (call.type === "context" ? call.prompt_tokens : null)],
];

const WINDOWS: Plot[] = [
  ["runtime window", "var(--color-series-1)", (call) => call.context_window],
  ["declared window", "var(--color-series-2)", (call) => call.declared],
];

function windowsNote(calls: readonly Call[]): string {
  const sizes = (figureOf: (call: Call) => number | null): string => {
    const all = [...new Set(calls.flatMap((call) => figureOf(call) ?? []))].sort((a, b) => a - b);
    return all.length > 2 ? `${count(all[0])} to ${count(all.at(-1))}` : listed(all.map(count));
  };
  const [runtime, declared] = [sizes((call) => call.context_window), sizes((call) => call.declared)];
  return `Input tokens. Runtime window: ${runtime || "not sent"}. Declared: ${declared || "none"}.`;
}

export function ContextCard({ calls, axis }: ChartProps): ReactNode {
  const bars = seriesOf(calls, CONTEXTS);
  return (
    <Card title="Context per call" note={bars.length > 0 && windowsNote(calls)}>
      {bars.length > 0 ? (
        <CallChart
          label="Input tokens of each call, against its windows"
          axis={axis}
          unit="count"
          bars={bars}
          limits={seriesOf(calls, WINDOWS)}
        />
      ) : (
        <Nothing>
          Send <Code>input_tokens</Code> to see the context grow against its window.
        </Nothing>
      )}
    </Card>
  );
}

/** The part of a request that is fixed overhead, which is never more than the request. */
function fixedBytes({ overhead_bytes: fixed, request_bytes: whole }: Call): number | null {
  return fixed === null ? null : Math.min(fixed, whole ?? fixed);
}

const BYTES: Plot[] = [
  ["fixed overhead", "var(--color-series-1)", fixedBytes],
  [
    "the rest",
    "var(--color-series-3)",
    (call) =>
      call.request_bytes === null || call.overhead_bytes === null ? null : call.request_bytes - (fixedBytes(call) ?? 0),
  ],
  ["not split", REST_COLOR, (call) => (call.overhead_bytes === null ? call.request_bytes : null)],
];

export function BytesCard({ calls, axis, share }: ChartProps & { share: number | null }): ReactNode {
  const bars = seriesOf(calls, BYTES);
  const note =
    share === null ? (
      <>
        Send both <Code>request_bytes</Code> and <Code>overhead_bytes</Code> to split it.
      </>
    ) : (
      `System prompt and tool schemas were ${percent(share)} of all bytes sent.`
    );
  return (
    <Card title="Request size" note={bars.length > 0 && note}>
      {bars.length > 0 ? (
        <CallChart label="Bytes of each request" axis={axis} unit="bytes" bars={bars} />
      ) : (
        <Nothing>
          Send <Code>request_bytes</Code> and <Code>overhead_bytes</Code> to see how much of each request is rules and
          tool schemas.
        </Nothing>
      )}
    </Card>
  );
}

export function CostCard({ calls, axis, isFloor }: ChartProps & { isFloor: boolean }): ReactNode {
  const label = isFloor ? "cost so far, at least" : "cost so far";
  const [line] = seriesOf(calls, [[label, "var(--color-series-1)", (call) => call.running_cost_usd]]);
  return (
    <Card title="Running cost" note={line && "From each call's own cost_usd, or else its counts."}>
      {line ? (
        <CallChart label="Cost of the session up to each call" axis={axis} unit="dollars" line={line} />
      ) : (
        <Nothing>
          None of these calls is priced. Send <Code>cost_usd</Code>, or token counts for a model that has a price.{" "}
          <PriceLink />
        </Nothing>
      )}
    </Card>
  );
}
