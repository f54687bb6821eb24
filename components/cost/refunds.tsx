import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { ButtonLink } from "@/components/ui/button";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { QuietLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import { hrefOf } from "@/components/view/address";
import type { View } from "@/components/view/view";
import { chargeText, owedSentence } from "@/lib/incidents/report/impact";
import { debts, type Owed } from "@/lib/queries/debts";
import type { PaidBroken } from "@/lib/queries/paid-broken";
import { entriesOf } from "@/lib/records/dimensions";
import { count, UNKNOWN } from "@/lib/text/figures";
import { iso, NO_END } from "@/lib/time/units";

/** The range is spelt out, so that the file has the actions on the page however long that has been open. */
function listHref({ selection: { from, to, filters } }: View): string {
  const query = new URLSearchParams(
    entriesOf(filters).flatMap(([name, values]) => values.map((value) => [name, value])),
  );
  return hrefOf("/api/v1/refunds.csv", query, { from: iso(from), to: to === NO_END ? null : iso(to) });
}

function usersText({ users, without_user }: Owed): string {
  return users === 0 ? UNKNOWN : `${without_user > 0 ? "at least " : ""}${count(users)}`;
}

export async function Refunds({ view, owed }: { view: View; owed: PaidBroken }): Promise<ReactNode> {
  if (owed.turns === 0) return null;
  const figures = await debts(view.data, view.selection);
  const linked = (header: string, textOf: (row: Owed) => string): Column<Owed> => ({
    header,
    numeric: true,
    cell: (row) => (
      <QuietLink href={view.link("/turns", { service: row.service, only: "owed" })}>{textOf(row)}</QuietLink>
    ),
  });
  const columns: Column<Owed>[] = [
    { header: "Service", cell: ({ service }) => service },
    linked("Users", usersText),
    linked("Actions", ({ actions }) => count(actions)),
    linked("Owed", chargeText),
  ];
  return (
    <Card
      id="refunds"
      title="Refunds owed"
      note={`${owedSentence(figures) || ""} Each is owed its highest charge, in the service's own unit.`}
      actions={
        <ButtonLink href={listHref(view)} download>
          <Download size={14} />
          Refund list
        </ButtonLink>
      }
    >
      <Table label="Refunds owed" columns={columns} rows={figures.owed} keyOf={({ service }) => service} />
      <p className="text-muted">
        Once the refunds are made, send the list back with <Code>turnlog send refunds.csv</Code>. Its rows then count as
        refunded, so first delete any that were not.
      </p>
    </Card>
  );
}
