import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { Erasure } from "@/lib/data/erasure";
import { count } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";
import { EraseForm } from "./erase-form";

const COLUMNS: Column<Erasure>[] = [
  { header: "Asked (UTC)", cell: ({ requested_at }) => shortTime(requested_at, "UTC") },
  { header: "By", wide: true, cell: ({ by }) => <Name>{by}</Name> },
  { header: "Service", cell: ({ service }) => <Name>{service ?? "All"}</Name> },
  { header: "Turns", numeric: true, cell: ({ turns }) => count(turns) },
  {
    header: "State",
    numeric: true,
    cell: ({ finished_at }) => (finished_at ? <Badge>Erased</Badge> : <Badge tone="info">Erasing</Badge>),
  },
];

export function ErasureCard({ erasures }: { erasures: readonly Erasure[] }): ReactNode {
  return (
    <Card
      title="Erase a user"
      note="Removes one user's turns from the records, the rollups and the lists of frozen postmortems. Earlier backups still hold them."
    >
      <EraseForm underWay={erasures.some(({ finished_at }) => !finished_at)} />
      {erasures.length > 0 && <Table label="Erasures" columns={COLUMNS} rows={erasures} keyOf={({ id }) => id} />}
    </Card>
  );
}
