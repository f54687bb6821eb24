import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { type FastClock, findFastClocks } from "@/lib/queries/fast-clocks";
import type { Engine } from "@/lib/store/engine";
import { count } from "@/lib/text/figures";
import { ago, duration } from "@/lib/text/times";
import { sourceHref } from "./parts";

const COLUMNS: Column<FastClock>[] = [
  {
    header: "Service",
    cell: ({ service }) => (
      <QuietLink href={sourceHref(service)}>
        <Name>{service}</Name>
      </QuietLink>
    ),
  },
  {
    header: "Instance",
    cell: ({ instance }) => (instance ? <Name>{instance}</Name> : <span className="text-muted">not logged</span>),
  },
  { header: "Ahead by", numeric: true, cell: ({ ahead_ms }) => duration(ahead_ms) },
  { header: "Turns", numeric: true, wide: true, cell: ({ turns }) => count(turns) },
  { header: "Latest came", numeric: true, wide: true, cell: ({ last_arrival }) => ago(last_arrival, Date.now()) },
];

/** Shows nothing while every clock is right. */
export async function ClockNote({
  engine,
  services,
}: {
  engine: Engine;
  services: readonly string[];
}): Promise<ReactNode> {
  const clocks = await findFastClocks(engine, services, Date.now());
  if (clocks.length === 0) return null;
  return (
    <Card
      id="clocks"
      tone="info"
      title={clocks.length === 1 ? "A clock is ahead" : "Some clocks are ahead"}
      note="These turns are dated later than they arrived, so charts put them at the wrong time, and they resolve no finding. Set the clock. If it is off by whole hours, look for a local time that is logged without its zone."
    >
      <Table
        label="Clocks that are ahead"
        columns={COLUMNS}
        rows={clocks}
        keyOf={({ service, instance }) => JSON.stringify([service, instance])}
      />
    </Card>
  );
}
