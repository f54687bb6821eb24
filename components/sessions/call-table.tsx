import type { ReactNode } from "react";
import { Amount } from "@/components/cost/amount";
import { turnCost, turnHref } from "@/components/turns/turn-table";
import { OutcomeLabel } from "@/components/ui/badge";
import { TextLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import type { View } from "@/components/view/view";
import { bytes, count, dollars, UNKNOWN } from "@/lib/text/figures";
import { dayAndMonth, wallClock } from "@/lib/text/times";
import type { Step } from "./steps";

function remarksOf({ call, opensAction, events }: Step): string[] {
  return [
    opensAction && "New user action",
    call.attempt > 1 && `Retry, attempt ${call.attempt}`,
    call.purpose && `For ${call.purpose.replaceAll("_", " ")}`,
    call.error,
    ...events,
  ].filter((remark) => typeof remark === "string");
}

export function CallTable({ view, steps }: { view: View; steps: readonly Step[] }): ReactNode {
  const columns: Column<Step>[] = [
    {
      header: "Call",
      cell: ({ call }) => (
        <TextLink href={turnHref(view, call)} className="whitespace-nowrap">
          Call {count(call.number)}
        </TextLink>
      ),
    },
    {
      header: "Time",
      wide: true,
      cell: ({ call: { ts } }) => (
        <span className="whitespace-nowrap">{`${dayAndMonth(ts, view.tz)} ${wallClock(ts, view.tz).slice(11, 19)}`}</span>
      ),
    },
    {
      header: "Outcome",
      cell: ({ call }) =>
        call.type === "context" ? <span className="text-muted">reading</span> : <OutcomeLabel outcome={call.outcome} />,
    },
    { header: "Context", numeric: true, cell: ({ call }) => count(call.prompt_tokens) },
    { header: "Output", numeric: true, wide: true, cell: ({ call }) => count(call.output_tokens) },
    { header: "Request", numeric: true, cell: ({ call }) => bytes(call.request_bytes) },
    {
      header: "Cost",
      numeric: true,
      cell: ({ call }) => (call.type === "context" ? UNKNOWN : <Amount>{turnCost(call)}</Amount>),
    },
    { header: "So far", numeric: true, wide: true, cell: ({ call }) => dollars(call.running_cost_usd) },
    {
      header: "Notes",
      cell: (step) => <span className="wrap-anywhere block min-w-36 text-muted">{remarksOf(step).join(". ")}</span>,
    },
  ];
  return (
    <Table label="Calls of this session" columns={columns} rows={steps} keyOf={({ call }) => String(call.number)} />
  );
}
