import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card, Nothing } from "@/components/ui/card";
import { QuietLink, TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { Status } from "@/lib/data/status";
import { count } from "@/lib/text/figures";
import { ago, duration } from "@/lib/text/times";
import { isBehind, lagInWords } from "./status-verdict";

type Lag = Status["ingest_lag"];

const COLUMNS: Column<Lag["services"][number]>[] = [
  {
    header: "Service",
    cell: ({ service }) => (
      <QuietLink href={`/turns?${new URLSearchParams({ service })}`}>
        <Name>{service}</Name>
      </QuietLink>
    ),
  },
  { header: "Turns", numeric: true, cell: ({ turns }) => count(turns) },
  { header: "Least lag", numeric: true, wide: true, cell: ({ least_ms }) => lagInWords(least_ms) },
  {
    header: "Median lag",
    numeric: true,
    cell: (lag) =>
      isBehind(lag) ? <Badge tone="warning">{lagInWords(lag.median_ms)}</Badge> : lagInWords(lag.median_ms),
  },
  { header: "95th percentile", numeric: true, wide: true, cell: ({ p95_ms }) => lagInWords(p95_ms) },
  { header: "Last arrival", numeric: true, wide: true, cell: ({ last_arrival }) => ago(last_arrival, Date.now()) },
];

export function LagCard({ lag }: { lag: Lag }): ReactNode {
  return (
    <Card
      title="Ingest lag"
      note={`From a turn's own time until it was stored, for those that arrived in the last ${duration(lag.period_ms)}. A turn sent with no time shows no lag.`}
    >
      {lag.services.length > 0 ? (
        <Table label="Lag by service" columns={COLUMNS} rows={lag.services} keyOf={({ service }) => service} />
      ) : (
        <Nothing>
          Nothing arrived. <TextLink href="/sources">Sources</TextLink> shows when each service was last seen.
        </Nothing>
      )}
    </Card>
  );
}
