import clsx from "clsx";
import { type ReactNode, Suspense } from "react";
import { Meter } from "@/components/charts/meter";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { QuietLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { CountLink } from "@/components/view/count-link";
import type { View } from "@/components/view/view";
import { type ByRoute, type RouteOverhead, type RouteSizes, withActions } from "@/lib/queries/sessions/overhead";
import { bytes, count, decimal, percent } from "@/lib/text/figures";
import { placeName } from "@/lib/text/place";
import { largestRise, overheadChange } from "./overhead-change";

const TITLE = "What does each route send?";

/** Calls per action are undefined while they are being counted. */
type Row = RouteSizes & Partial<RouteOverhead>;

interface OverheadProps {
  view: View;
  sizes: ByRoute<RouteSizes>;
}

/** Routes whose overhead rose come first, then the heaviest. Each keeps its versions together. */
function worstFirst(rows: readonly RouteSizes[]): RouteSizes[] {
  const highest = new Map<string, { rise: number; size: number }>();
  const peakOf = (row: RouteSizes): { rise: number; size: number } =>
    highest.get(placeName(row)) ?? { rise: 0, size: -1 };
  for (const row of rows) {
    const { rise, size } = peakOf(row);
    highest.set(placeName(row), {
      rise: Math.max(rise, overheadChange(row)),
      size: Math.max(size, row.overhead_bytes ?? -1),
    });
  }
  return rows.toSorted((a, b) => peakOf(b).rise - peakOf(a).rise || peakOf(b).size - peakOf(a).size);
}

function FixedOverhead(row: RouteSizes): ReactNode {
  const change = overheadChange(row);
  return (
    <>
      {change !== 0 && (
        <span className={clsx("mr-2 text-xs", change > 0 ? "font-medium text-warning" : "text-muted")}>
          {change > 0 ? "+" : "−"}
          {percent(Math.abs(change))}
        </span>
      )}
      <span className="font-medium">{bytes(row.overhead_bytes)}</span>
    </>
  );
}

function OverheadTable({ view, rows }: { view: View; rows: readonly Row[] }): ReactNode {
  const placeOf = ({ service, route }: Row): Record<string, string> => ({ service, route: route ?? "" });
  const columns: Column<Row>[] = [
    {
      header: "Service / route",
      cell: (row) => (
        <span className="block min-w-28">
          <QuietLink href={view.here(placeOf(row))}>
            <Name>{placeName(row)}</Name>
          </QuietLink>
        </span>
      ),
    },
    { header: "Version", cell: ({ version }) => <Name>{version}</Name> },
    { header: "Fixed overhead", numeric: true, cell: FixedOverhead },
    { header: "Whole request", numeric: true, cell: (row) => bytes(row.request_bytes) },
    {
      header: "Fixed share",
      numeric: true,
      wide: true,
      cell: ({ overhead_share: share }) => (
        <span className="flex items-center justify-end gap-3">
          {share !== null && <Meter className="w-20" parts={[{ share, color: "var(--color-series-1)" }]} />}
          <span className="w-11">{percent(share)}</span>
        </span>
      ),
    },
    { header: "Tools offered", numeric: true, cell: (row) => decimal(row.tools_offered) },
    {
      header: "Calls per action",
      numeric: true,
      cell: ({ calls_per_action: calls }) =>
        calls === undefined ? <span className="text-muted">counting…</span> : decimal(calls),
    },
    {
      header: "Calls",
      numeric: true,
      cell: (row) => (
        <CountLink turns={row.turns} href={view.link("/turns", { ...placeOf(row), version: row.version ?? "" })} />
      ),
    },
  ];
  return (
    <Table
      label="Requests by route and version"
      columns={columns}
      rows={rows}
      keyOf={({ service, route, version }) => JSON.stringify([service, route, version])}
    />
  );
}

async function CountedTable({ view, sizes }: OverheadProps): Promise<ReactNode> {
  return <OverheadTable view={view} rows={(await withActions(view.data, view.selection, sizes)).rows} />;
}

const FIELDS = (
  <>
    <Code>overhead_bytes</Code>, <Code>request_bytes</Code>, <Code>tools_offered</Code> and <Code>request_id</Code>
  </>
);

/** Per route and version: fixed overhead, tools offered and calls per user action. */
export function OverheadCard({ view, sizes }: OverheadProps): ReactNode {
  const rows = worstFirst(
    sizes.rows.filter(
      (row) => row.turns_with_request_id > 0 || (row.overhead_bytes ?? row.request_bytes ?? row.tools_offered) !== null,
    ),
  );
  if (rows.length === 0) {
    return (
      <Card id="overhead" title={TITLE}>
        <Nothing>Send {FIELDS} to see what each release adds to every request.</Nothing>
      </Card>
    );
  }
  const [rise, leftOff] = [largestRise(rows), sizes.total.rows - sizes.rows.length];
  return (
    <Card
      id="overhead"
      title={TITLE}
      note="Means per call, newest version first. Fixed overhead is the system prompt and tool schemas."
    >
      {rise && <p className="wrap-anywhere text-pretty font-semibold text-base">{rise}</p>}
      <Suspense fallback={<OverheadTable view={view} rows={rows} />}>
        <CountedTable view={view} sizes={{ ...sizes, rows }} />
      </Suspense>
      <p className="text-muted text-xs">
        These come from {FIELDS}. A dash means that the field is not sent, and a route that sends none is not listed.
        {leftOff > 0 &&
          ` ${count(leftOff)} more rows, the oldest versions first, are left off: choose a route to see its own.`}
      </p>
    </Card>
  );
}
