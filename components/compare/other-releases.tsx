import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { View } from "@/components/view/view";
import { listReleases, type Release } from "@/lib/queries/compare/releases";
import { ago } from "@/lib/text/times";

const MOST_LISTED = 10;

type Row = [newest: Release, before: Release, ...Release[]];

/** The newest release of each service but the one that is shown. */
export async function OtherReleases({ view, shown }: { view: View; shown: readonly string[] }): Promise<ReactNode> {
  const { filters, to } = view.selection;
  const releases = await listReleases(view.data, { ...filters, version: undefined }, to);
  const rows = [...Map.groupBy(releases, ({ service }) => service).values()]
    .filter((own): own is Row => own.length > 1)
    .filter(([{ service }]) => !shown.includes(service))
    .slice(0, MOST_LISTED);
  if (rows.length === 0) return null;
  const columns: Column<Row>[] = [
    { header: "Service", cell: ([{ service }]) => <Name>{service}</Name> },
    {
      header: "Comparison",
      cell: ([{ service, version }, before]) => (
        <TextLink href={view.link("/compare", { service })}>
          <Name>{version}</Name> against <Name>{before.version}</Name>
        </TextLink>
      ),
    },
    { header: "First seen", numeric: true, cell: ([{ first_seen }]) => ago(first_seen, view.now) },
  ];
  return (
    <Card title="Other services' newest releases">
      <Table label="Releases" columns={columns} rows={rows} keyOf={([{ service }]) => service} />
    </Card>
  );
}
