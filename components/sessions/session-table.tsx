import type { ReactNode } from "react";
import { Amount } from "@/components/cost/amount";
import { judgedAs } from "@/components/truncation/rates";
import { QuietLink, TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { Changes } from "@/components/view/address";
import { CountLink } from "@/components/view/count-link";
import type { View } from "@/components/view/view";
import type { ListedSession, SessionOrder } from "@/lib/queries/sessions/list";
import { BROKEN_OUTCOMES } from "@/lib/records/outcome";
import { UNKNOWN } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { duration, shortTime } from "@/lib/text/times";
import { sessionHref } from "./href";

export function lengthOf({ first_seen, last_seen }: ListedSession): string {
  return duration(Date.parse(last_seen) - Date.parse(first_seen));
}

interface SessionTableProps {
  view: View;
  sessions: readonly ListedSession[];
  /** A phone has room for only some figures, and this one must be among them. */
  order: SessionOrder;
}

export function SessionTable({ view, sessions, order }: SessionTableProps): ReactNode {
  const turnsOf = ({ service, session }: ListedSession, changes: Changes = {}): string =>
    view.link("/turns", { service, session, ...changes });
  const columns: Column<ListedSession>[] = [
    {
      header: "Session",
      cell: (row) => (
        <TextLink href={sessionHref(view, row)} className="block min-w-40">
          <Name>{row.session}</Name>
        </TextLink>
      ),
    },
    {
      header: "Service",
      wide: true,
      cell: ({ service }) => (
        <QuietLink href={view.here({ service })}>
          <Name>{service}</Name>
        </QuietLink>
      ),
    },
    { header: "Cost", numeric: true, cell: (row) => <Amount>{costText(row)}</Amount> },
    { header: "Calls", numeric: true, cell: (row) => <CountLink turns={row.turns} href={turnsOf(row)} /> },
    {
      header: "Broken",
      wide: order === "duration",
      numeric: true,
      cell: (row) =>
        row.judged_turns === 0 ? (
          UNKNOWN
        ) : (
          <CountLink turns={row.broken_turns} href={turnsOf(row, judgedAs(...BROKEN_OUTCOMES))} />
        ),
    },
    {
      header: "Retries",
      numeric: true,
      wide: true,
      cell: (row) => <CountLink turns={row.retries} href={turnsOf(row, { only: "retry" })} />,
    },
    { header: "Lasted", wide: order !== "duration", numeric: true, cell: lengthOf },
    { header: "Last call", numeric: true, wide: true, cell: (row) => shortTime(row.last_seen, view.tz) },
  ];
  return (
    <Table
      label="Sessions"
      columns={columns}
      rows={sessions}
      keyOf={({ service, session }) => JSON.stringify([service, session])}
    />
  );
}
