import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { QuietLink, TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { CountLink } from "@/components/view/count-link";
import type { View } from "@/components/view/view";
import type { ArrivingField, ServiceCompleteness } from "@/lib/queries/completeness";
import { counted, percent } from "@/lib/text/figures";
import { ago, shortTime } from "@/lib/text/times";
import { NO_END } from "@/lib/time/units";

const FIELDS: [ArrivingField, string][] = [
  ["stop_reason", "Stop reason"],
  ["text_length", "Text length"],
  ["input_tokens", "Input"],
  ["output_tokens", "Output"],
  ["max_output_tokens", "Cap"],
  ["context_window", "Window"],
  ["billing", "Billing"],
];

const MOST_SERVICES = 10;

export function Coverage({
  view,
  total,
  services,
}: {
  view: View;
  total: ServiceCompleteness;
  services: readonly ServiceCompleteness[];
}): ReactNode {
  const when = (ts: number): string => (view.selection.to === NO_END ? ago(ts, view.now) : shortTime(ts, view.tz));
  const columns: Column<ServiceCompleteness>[] = [
    {
      header: "Service",
      cell: ({ service }) => (
        <span className="block min-w-24">
          <QuietLink href={view.here({ service })}>
            <Name>{service}</Name>
          </QuietLink>
        </span>
      ),
    },
    {
      header: "Turns",
      numeric: true,
      cell: ({ service, turns }) => <CountLink turns={turns} href={view.link("/turns", { service })} />,
    },
    { header: "Last turn", numeric: true, cell: ({ last_ts }) => when(last_ts) },
    ...FIELDS.map(([field, header]) => ({
      header,
      numeric: true,
      cell: (row: ServiceCompleteness) => {
        const turns = row[`with_${field}`];
        if (turns === 0)
          return <span className="rounded-sm border border-edge border-dashed px-1.5 py-0.5 text-xs">not sent</span>;
        return <span className={turns === row.turns ? "text-muted" : undefined}>{percent(turns / row.turns)}</span>;
      },
    })),
  ];
  return (
    <Card
      title="How fresh and complete is the data?"
      note={`${counted(total.turns, "turn")} ${view.period}; the latest came ${view.selection.to === NO_END ? "" : "at "}${when(total.last_ts)}. The shares are of turns that carry each field.`}
      actions={<TextLink href="/sources">Sources</TextLink>}
    >
      <Table
        label="Fields by service"
        columns={columns}
        rows={services.slice(0, MOST_SERVICES)}
        keyOf={({ service }) => service}
      />
      {services.length > MOST_SERVICES && (
        <p className="text-muted">These are the {MOST_SERVICES} busiest services. Sources lists them all.</p>
      )}
    </Card>
  );
}
