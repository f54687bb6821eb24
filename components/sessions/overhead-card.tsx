import type { ReactNode } from "react";
import { Meter } from "@/components/charts/meter";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { QuietLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { CountLink } from "@/components/view/count-link";
import type { View } from "@/components/view/view";
import { overhead, type RouteOverhead } from "@/lib/queries/sessions/overhead";
import { bytes, count, decimal, percent } from "@/lib/text/figures";

export const OVERHEAD_TITLE = "What does each route send?";

const FEWEST_ROWS = 100;
/** A smaller change in mean overhead between versions is not worth a mention. */
const SMALLEST_CHANGE = 0.05;

const routeOf = ({ service, route }: RouteOverhead): string => (route ? `${service} / ${route}` : service);

/** The change in fixed overhead since the version before, as a share of what it was. */
function changeOf({ overhead_bytes: now, previous }: RouteOverhead): number {
  const change = now !== null && previous?.overhead_bytes ? now / previous.overhead_bytes - 1 : 0;
  return Math.abs(change) < SMALLEST_CHANGE ? 0 : change;
}

/** Routes whose overhead rose come first, then the heaviest. Each keeps its versions together. */
function worstFirst(rows: readonly RouteOverhead[]): RouteOverhead[] {
  const highest = new Map<string, [rise: number, size: number]>();
  for (const row of rows) {
    const [rise, size] = highest.get(routeOf(row)) ?? [0, -1];
    highest.set(routeOf(row), [Math.max(rise, changeOf(row)), Math.max(size, row.overhead_bytes ?? -1)]);
  }
  const gap = (a: RouteOverhead, b: RouteOverhead, index: 0 | 1): number =>
    (highest.get(routeOf(b))?.[index] ?? 0) - (highest.get(routeOf(a))?.[index] ?? 0);
  return rows.toSorted((a, b) => gap(a, b, 0) || gap(a, b, 1));
}

function LargestRise({ rows }: { rows: readonly RouteOverhead[] }): ReactNode {
  const [row] = rows.toSorted((a, b) => changeOf(b) - changeOf(a));
  if (!row?.previous || changeOf(row) <= 0) return null;
  const [before, after] = [row.previous.tools_offered, row.tools_offered];
  return (
    <p className="wrap-anywhere text-pretty text-base">
      <strong className="font-semibold">
        Fixed overhead on <bdi>{routeOf(row)}</bdi> rose from {bytes(row.previous.overhead_bytes)} to{" "}
        {bytes(row.overhead_bytes)}
      </strong>
      {row.version && ` in version ${row.version}`}
      {before !== null &&
        after !== null &&
        decimal(before) !== decimal(after) &&
        `, which offers ${decimal(after)} tools in place of ${decimal(before)}`}
      .
    </p>
  );
}

function columnsOf(view: View, rows: readonly RouteOverhead[]): Column<RouteOverhead>[] {
  const largest = rows.reduce((most, row) => Math.max(most, row.request_bytes ?? row.overhead_bytes ?? 0), 1);
  const placeOf = ({ service, route }: RouteOverhead): Record<string, string> => ({ service, route: route ?? "" });
  return [
    {
      header: "Service / route",
      cell: (row) => (
        <span className="block min-w-28">
          <QuietLink href={view.here(placeOf(row))}>
            <Name>{routeOf(row)}</Name>
          </QuietLink>
        </span>
      ),
    },
    { header: "Version", cell: ({ version }) => <Name>{version}</Name> },
    {
      header: "Fixed overhead",
      numeric: true,
      cell: (row) => {
        const change = changeOf(row);
        return (
          <>
            {change !== 0 && (
              <span
                className={change > 0 ? "mr-2 font-medium text-warning text-xs" : "mr-2 text-muted text-xs"}
              >{`${change > 0 ? "+" : "−"}${percent(Math.abs(change))}`}</span>
            )}
            <span className="font-medium">{bytes(row.overhead_bytes)}</span>
          </>
        );
      },
    },
    {
      header: "Whole request",
      numeric: true,
      cell: ({ request_bytes: whole, overhead_share: share }) => (
        <span className="flex items-center justify-end gap-3">
          {bytes(whole)}
          <span className="w-20 max-md:hidden">
            {whole !== null && (
              <Meter
                parts={[
                  { share: ((share ?? 0) * whole) / largest, color: "var(--color-series-1)" },
                  { share: ((1 - (share ?? 0)) * whole) / largest, color: "var(--color-series-3)" },
                ]}
              />
            )}
          </span>
        </span>
      ),
    },
    { header: "Fixed share", numeric: true, wide: true, cell: (row) => percent(row.overhead_share) },
    { header: "Tools offered", numeric: true, cell: (row) => decimal(row.tools_offered) },
    { header: "Calls per action", numeric: true, cell: (row) => decimal(row.calls_per_action) },
    {
      header: "Calls",
      numeric: true,
      cell: (row) => (
        <CountLink turns={row.turns} href={view.link("/turns", { ...placeOf(row), version: row.version ?? "" })} />
      ),
    },
  ];
}

/** Per route and version: fixed overhead, tools offered and calls per user action. It runs its own queries. */
export async function OverheadCard({ view }: { view: View }): Promise<ReactNode> {
  const answer = await overhead(view.data, view.selection, Math.max(view.limit, FEWEST_ROWS));
  const reporting = answer.rows.filter(
    (row) => (row.overhead_bytes ?? row.request_bytes ?? row.tools_offered ?? row.actions) !== null,
  );
  const rows = worstFirst(reporting);
  const fields = (
    <>
      <Code>overhead_bytes</Code>, <Code>request_bytes</Code>, <Code>tools_offered</Code> and <Code>request_id</Code>
    </>
  );
  if (rows.length === 0) {
    return (
      <Card title={OVERHEAD_TITLE}>
        <Nothing>Send {fields} to see what each release adds to every request.</Nothing>
      </Card>
    );
  }
  return (
    <Card
      title={OVERHEAD_TITLE}
      note="Means per call, newest version first. Fixed overhead is the system prompt and tool schemas."
    >
      <LargestRise rows={rows} />
      <Table
        label="Requests by route and version"
        columns={columnsOf(view, rows)}
        rows={rows}
        keyOf={({ service, route, version }) => JSON.stringify([service, route, version])}
      />
      <p className="text-muted text-xs">
        These come from {fields}. A dash means that the field is not sent, and a route that sends none is not listed.
        {answer.rows.length < answer.total.rows &&
          ` ${count(answer.total.rows - answer.rows.length)} more rows, the oldest versions first, are left off: choose a route to see its own.`}
      </p>
    </Card>
  );
}
