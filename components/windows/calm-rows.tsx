import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card, Nothing } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { MoreRows } from "@/components/view/group-columns";
import { SearchBox } from "@/components/view/search-box";
import { groupFilters, type View } from "@/components/view/view";
import { oneOf } from "@/lib/queries/parameters";
import { WINDOW_STATUSES, type WindowRow } from "@/lib/queries/windows/row";
import { count, counted } from "@/lib/text/figures";
import { placeName } from "@/lib/text/place";
import { describeRow, rowKey, STATUSES } from "./wording";

export const TABLE_PARAMETERS = ["search", "sort"];

const SIZES = { declared: "Declared", runtime: "Run time", peak_context: "Peak context", turns: "Turns" } as const;
type Size = keyof typeof SIZES;
const SORTS = ["place", "status", ...(Object.keys(SIZES) as Size[])] as const;

function compareBy(sort: (typeof SORTS)[number]): (a: WindowRow, b: WindowRow) => number {
  if (sort === "place") return (a, b) => placeName(a).localeCompare(placeName(b));
  if (sort === "status") return (a, b) => WINDOW_STATUSES.indexOf(a.status) - WINDOW_STATUSES.indexOf(b.status);
  return (a, b) => (b[sort] ?? -1) - (a[sort] ?? -1);
}

/** The rows with nothing to explain. A name leads to the row's own card. */
export function CalmRows({ view, rows }: { view: View; rows: readonly WindowRow[] }): ReactNode {
  const sort = oneOf(view.query, "sort", SORTS) ?? "status";
  const words = (view.query.get("search") ?? "").toLowerCase().split(/\s+/);
  const found = rows
    .filter((row) => words.every((word) => `${placeName(row)} ${describeRow(row)}`.toLowerCase().includes(word)))
    .sort(compareBy(sort));
  const sortBy = (name: typeof sort): Column<WindowRow>["sort"] => ({
    href: view.here({ sort: name }),
    order: name !== sort ? undefined : name in SIZES ? "descending" : "ascending",
  });
  const only = ({ env, service, route, provider, model, instance }: WindowRow): string =>
    view.here({
      ...groupFilters({ env, service, route, provider, model, ...(instance !== undefined && { instance }) }),
      search: null,
    });

  const columns: Column<WindowRow>[] = [
    {
      header: "Place",
      sort: sortBy("place"),
      cell: (row) => (
        <span className="wrap-anywhere block min-w-32">
          <QuietLink href={only(row)}>
            <Name>{placeName(row)}</Name>
          </QuietLink>{" "}
          <span className="text-muted text-xs max-md:block md:ml-1">{describeRow(row)}</span>
        </span>
      ),
    },
    {
      header: "Status",
      sort: sortBy("status"),
      cell: ({ status }) => <Badge tone={STATUSES[status].tone}>{STATUSES[status].label}</Badge>,
    },
    ...Object.entries(SIZES).map(([name, header]) => ({
      header,
      sort: sortBy(name as Size),
      numeric: true,
      wide: name !== "runtime",
      cell: (row: WindowRow) => count(row[name as Size]),
    })),
  ];
  const isBlind = rows.some(({ status }) => status !== "match");
  return (
    <Card
      title={`${counted(rows.length, "row")} with no mismatch seen`}
      note={
        isBlind && "An undeclared row needs a startup record, and an unobserved one needs context_window on its turns."
      }
      actions={<SearchBox label="Search places and models" />}
    >
      {found.length > 0 ? (
        <Table label="Other windows" columns={columns} rows={found.slice(0, view.limit)} keyOf={rowKey} />
      ) : (
        <Nothing>None of them has those words in its names.</Nothing>
      )}
      <MoreRows view={view} more={found.length > view.limit} />
    </Card>
  );
}
