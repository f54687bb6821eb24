import type { ReactNode } from "react";
import { REST_COLOR } from "@/components/charts/chart-parts";
import { Meter } from "@/components/charts/meter";
import { Card } from "@/components/ui/card";
import { QuietLink, TextLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import { ToneIcon } from "@/components/ui/tone";
import type { View } from "@/components/view/view";
import { KIND_NAMES } from "@/lib/findings/kinds";
import type { Finding, Problem, ProblemPlace } from "@/lib/findings/types";
import { HIGHEST_LIMIT } from "@/lib/queries/parameters";
import { count } from "@/lib/text/figures";
import { SEVERITY_COLORS } from "./labels";
import { findingHref } from "./links";
import { namePlaces } from "./place-names";

const AT_FIRST = 8;
const STATES = { open: "Open", acknowledged: "Acknowledged", resolved: "Resolved" };

/** A problem's places, worst first. */
export function PlacesCard({ view, problem, shown }: { view: View; problem: Problem; shown: Finding }): ReactNode {
  const { places } = problem;
  const { shared, name } = namePlaces(problem);
  const kinds = new Map(problem.findings.map(({ id, kind }) => [id, KIND_NAMES[kind]]));
  const most = places.reduce((turns, place) => Math.max(turns, place.turns), 1);

  const columns: Column<ProblemPlace>[] = [
    {
      header: "Place",
      cell: (row) => (
        <span className="flex gap-2">
          <ToneIcon tone={row.state === "resolved" ? "good" : row.severity} className="mt-0.5" />
          <span className="wrap-anywhere">
            <QuietLink href={!row.findings.includes(shown.id) && findingHref(view, { id: row.findings[0] ?? "" })}>
              <bdi>{name(row.place)}</bdi>
            </QuietLink>
            {row.findings.includes(shown.id) && <span className="text-muted text-xs"> (this page)</span>}
          </span>
        </span>
      ),
    },
    {
      header: "Findings",
      wide: true,
      cell: ({ findings }) => (
        <span className="text-muted">{[...new Set(findings.map((id) => kinds.get(id)))].join(", ")}</span>
      ),
    },
    { header: "State", wide: true, cell: ({ state }) => STATES[state] },
    {
      header: "Turns",
      numeric: true,
      cell: ({ turns, state, severity }) => (
        <span className="flex items-center justify-end gap-3">
          <Meter
            className="h-2 w-24 max-sm:hidden"
            parts={[{ share: turns / most, color: state === "resolved" ? REST_COLOR : SEVERITY_COLORS[severity] }]}
          />
          <span className="min-w-12">{count(turns)}</span>
        </span>
      ),
    },
  ];
  const limit = view.query.has("limit") ? view.limit : AT_FIRST;
  const more = places.length > limit && limit < HIGHEST_LIMIT && (
    <TextLink href={`${view.here({ limit: String(Math.min(places.length, HIGHEST_LIMIT)) })}#places`}>
      Show {places.length > HIGHEST_LIMIT ? `the worst ${count(HIGHEST_LIMIT)}` : `all ${count(places.length)}`}
    </TextLink>
  );
  return (
    <Card
      id="places"
      title={`${count(places.length)} places, worst first`}
      note={shared && `All are in ${shared}.`}
      actions={more}
    >
      <Table
        label="Places"
        columns={columns}
        rows={places.slice(0, limit)}
        keyOf={({ findings }) => findings[0] ?? ""}
      />
    </Card>
  );
}
