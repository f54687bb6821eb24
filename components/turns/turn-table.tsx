import type { ReactNode } from "react";
import { Amount } from "@/components/cost/amount";
import { OutcomeLabel } from "@/components/ui/badge";
import { TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { View } from "@/components/view/view";
import type { ListedTurn } from "@/lib/queries/listed-turn";
import { count, dollars, UNKNOWN } from "@/lib/text/figures";
import { placeName } from "@/lib/text/place";
import { dayAndMonth, wallClock } from "@/lib/text/times";

/** The page of one turn. Its key is under names of its own, so that the reader's filters stay as they are. */
export function turnHref(
  view: Pick<View, "link">,
  { ts, service, id }: Pick<ListedTurn, "ts" | "service" | "id">,
): string {
  return view.link("/turns/one", { at: ts, of: service, id });
}

export function turnCost({ cost_usd, cost_partial }: ListedTurn): string {
  return cost_usd === null ? "unpriced" : `${cost_partial ? "at least " : ""}${dollars(cost_usd)}`;
}

export function TurnTable({
  view,
  turns,
  label,
}: {
  view: View;
  turns: readonly ListedTurn[];
  label: string;
}): ReactNode {
  const columns: Column<ListedTurn>[] = [
    {
      header: "Time",
      cell: (turn) => (
        <TextLink href={turnHref(view, turn)} className="whitespace-nowrap">
          {`${dayAndMonth(turn.ts, view.tz)} ${wallClock(turn.ts, view.tz).slice(11, 19)}`}
        </TextLink>
      ),
    },
    {
      header: "Outcome",
      cell: ({ type, outcome, attempt }) => (
        <>
          {type === "context" ? <span className="text-muted">reading</span> : <OutcomeLabel outcome={outcome} />}
          {attempt > 1 && <span className="block text-muted text-xs">attempt {attempt}</span>}
        </>
      ),
    },
    {
      header: "Service / route",
      cell: (turn) => (
        <span className="block min-w-28">
          <Name>{placeName(turn)}</Name>
        </span>
      ),
    },
    {
      header: "Model",
      cell: ({ model }) => (
        <span className="block min-w-36">
          <Name>{model}</Name>
        </span>
      ),
    },
    { header: "Input", numeric: true, wide: true, cell: (turn) => count(turn.input_tokens) },
    { header: "Output", numeric: true, cell: (turn) => count(turn.output_tokens) },
    { header: "Cap", numeric: true, cell: (turn) => count(turn.max_output_tokens) },
    { header: "Window", numeric: true, wide: true, cell: (turn) => count(turn.context_window) },
    { header: "Billing", wide: true, cell: (turn) => turn.billing ?? UNKNOWN },
    {
      header: "Cost",
      numeric: true,
      cell: (turn) => (turn.type === "context" ? UNKNOWN : <Amount>{turnCost(turn)}</Amount>),
    },
  ];
  return (
    <Table
      label={label}
      columns={columns}
      rows={turns}
      keyOf={({ ts, service, id }) => JSON.stringify([ts, service, id])}
    />
  );
}
