import type { ReactNode } from "react";
import { Amount } from "@/components/cost/amount";
import { Card } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { Changes } from "@/components/view/address";
import { CountLink } from "@/components/view/count-link";
import type { View } from "@/components/view/view";
import { BILLING_PARTS } from "@/lib/queries/cost";
import type { Spend } from "@/lib/queries/priced";
import { compact, count, dollars } from "@/lib/text/figures";
import { costText, gapsText } from "@/lib/text/spend";
import { type Line, listLines } from "./lines";
import { rangeOf, type Shown, shortMonth } from "./wording";

function Below({ children }: { children: ReactNode }): ReactNode {
  return children && <span className="block font-normal text-muted text-xs">{children}</span>;
}

const NONE = <span className="font-normal text-muted">none</span>;

function showCost(view: View, spend: Spend, changes: Changes): ReactNode {
  if (spend.turns === 0) return NONE;
  return (
    <QuietLink href={view.link("/turns", changes)}>
      <Amount>{costText(spend)}</Amount>
    </QuietLink>
  );
}

function showTokens({ turns, level }: Line, whole: number | null, parts: Record<string, number | null>): ReactNode {
  if (turns === 0) return NONE;
  const given = Object.entries(parts).filter(([, tokens]) => tokens && level !== "provider");
  return (
    <>
      {count(whole)}
      {given.map(([name, tokens]) => (
        <Below key={name}>{`${compact(tokens)} ${name}`}</Below>
      ))}
    </>
  );
}

const UNNAMED = { provider: "no provider", model: "not by model", total: "" };

const MODEL: Column<Line> = {
  header: "Provider and model",
  cell: ({ level, name }) => (
    <span data-level={level} className="block min-w-28 data-[level=model]:pl-3">
      {name === null ? <span className="italic">{UNNAMED[level]}</span> : <Name>{name}</Name>}
    </span>
  ),
};

const LINE_STYLES = [
  "[print-color-adjust:exact] [&_td]:py-1.5! [&_td]:align-baseline",
  "[&_tr:has([data-level=provider])]:break-after-avoid [&_tr:has([data-level=provider])]:bg-page",
  "[&_tr:has([data-level=provider],[data-level=total])]:font-semibold [&_tr:has([data-level=total])]:border-ink",
].join(" ");

function LineTable(props: { label: string; columns: Column<Line>[]; rows: Line[] }): ReactNode {
  return (
    <div className={LINE_STYLES}>
      <Table {...props} keyOf={({ filters }) => JSON.stringify(filters)} />
    </div>
  );
}

function showBilled({ billed_usd, billed_with, level }: Line): ReactNode {
  if (billed_usd !== null) return dollars(billed_usd);
  if (billed_with) return <Below>with {billed_with.model}</Below>;
  return level === "provider" && <span className="font-normal text-muted">no bill</span>;
}

export function ModelTable({ view, statement: { rows, total, bills }, before }: Shown): ReactNode {
  const columns: Column<Line>[] = [
    MODEL,
    {
      header: "Turns",
      numeric: true,
      wide: true,
      cell: (line) => <CountLink turns={line.turns} href={view.link("/turns", line.filters)} />,
    },
    {
      header: "Input tokens",
      numeric: true,
      wide: true,
      cell: (line) =>
        showTokens(line, line.input_tokens, {
          "from cache": line.cache_read_tokens,
          "to cache": line.cache_write_tokens,
        }),
    },
    {
      header: "Output tokens",
      numeric: true,
      wide: true,
      cell: (line) => showTokens(line, line.output_tokens, { reasoning: line.reasoning_tokens }),
    },
    {
      header: shortMonth(before, view.tz),
      numeric: true,
      wide: true,
      cell: (line) => showCost(view, line.previous, { ...line.filters, ...rangeOf(before) }),
    },
    { header: shortMonth(view.span, view.tz), numeric: true, cell: (line) => showCost(view, line, line.filters) },
    ...(bills.length > 0 ? [{ header: "Billed", numeric: true, cell: showBilled }] : []),
  ];
  const gaps = gapsText(total, "turn");
  const notes = [
    gaps && `The cost is a lower bound: ${gaps}.`,
    bills.some(({ uncovered }) => uncovered.turns > 0) && "Some bills cover only part of their rows, as set out above.",
    bills.length > 0 && view.tz !== "UTC" && "Bills are for the month in UTC, and are compared by UTC days.",
  ];
  return (
    <Card title="By provider and model" note={notes.filter(Boolean).join(" ")} className="print:block print:space-y-3">
      <LineTable label="Cost by provider and model" columns={columns} rows={listLines(rows, total)} />
    </Card>
  );
}

export function BillingTable({ view, statement: { rows, total } }: Shown): ReactNode {
  if (total.unlabelled.turns === total.turns) return null;
  const columns = BILLING_PARTS.filter((part) => total[part].turns > 0).map(
    (part): Column<Line> => ({
      header: part.charAt(0).toUpperCase() + part.slice(1),
      numeric: true,
      cell: (line) => showCost(view, line[part], { ...line.filters, billing: part }),
    }),
  );
  return (
    <Card title="By billing" className="print:block print:break-inside-avoid print:space-y-3">
      <LineTable
        label="Cost by billing"
        columns={[MODEL, ...columns]}
        rows={listLines(rows, total).filter(({ turns }) => turns > 0)}
      />
    </Card>
  );
}
