import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import { type Column, Table } from "@/components/ui/table";
import type { Changes } from "@/components/view/address";
import { groupColumns, groupKey, MoreRows } from "@/components/view/group-columns";
import { groupFilters, type View } from "@/components/view/view";
import type { Breakdown } from "@/lib/queries/breakdown";
import type { CostFigures } from "@/lib/queries/cost";
import type { PaidBroken } from "@/lib/queries/paid-broken";
import type { Spend } from "@/lib/queries/priced";
import { counted, decimal } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { Amount } from "./amount";

type Figures = Breakdown<CostFigures>;
type Row = Figures["rows"][number];

interface Part {
  label: string;
  of: (figures: CostFigures) => Spend;
  turns: Changes;
}

const ALL: Part = { label: "All turns", of: (all) => all, turns: {} };
const FREE: Part = { label: "Free", of: ({ free }) => free, turns: { billing: "free" } };
const PARTS: Part[] = [
  { label: "Paid", of: ({ paid }) => paid, turns: { billing: "paid" } },
  { label: "Refunded", of: ({ refunded }) => refunded, turns: { billing: "refunded" } },
  { label: "Paid but broken", of: ({ paid_broken }) => paid_broken, turns: { billing: "paid", only: "undelivered" } },
  { label: "Unlabelled", of: ({ unlabelled }) => unlabelled, turns: { billing: "" } },
];

function turnsAndVictims({ turns, users, charged }: Spend & Partial<PaidBroken>): string {
  return [counted(turns, "turn"), users && counted(users, "user"), charged && `${decimal(charged)} charged`]
    .filter(Boolean)
    .join(", ");
}

export function Billing({ view, figures: { total, rows } }: { view: View; figures: Figures }): ReactNode {
  const parts = [ALL, FREE, ...PARTS].filter(({ of }) => of(total).turns > 0);
  const columns: Column<Row>[] = [
    ...groupColumns(view),
    ...parts.map(({ label, of, turns }) => ({
      header: label,
      numeric: true,
      cell: (row: Row) => {
        const spend = of(row);
        if (spend.turns === 0) return <span className="text-muted">none</span>;
        return (
          <>
            <QuietLink href={view.link("/turns", { ...groupFilters(row.group), ...turns })}>
              <Amount>{costText(spend)}</Amount>
            </QuietLink>
            <span className="block text-muted text-xs">{counted(spend.turns, "turn")}</span>
          </>
        );
      },
    })),
  ];
  return (
    <>
      <h2 className="mt-2 -mb-1 font-semibold">What the other turns cost</h2>
      <Stats>
        {PARTS.map(({ label, of, turns }) => (
          <Stat
            key={label}
            label={label}
            value={<Amount>{costText(of(total))}</Amount>}
            detail={turnsAndVictims(of(total))}
            href={of(total).turns > 0 && view.link("/turns", turns)}
          />
        ))}
      </Stats>
      <Card
        title={`All turns by ${view.groupBy.join(" and ")}`}
        note={`What ${counted(total.turns, "turn")} cost, by their own cost_usd or at the prices in force. Paid but broken is the part of paid for which the user got no whole reply.`}
      >
        <Table
          label="Cost by group"
          columns={columns}
          rows={rows.toSorted((a, b) => (b.cost_usd ?? 0) - (a.cost_usd ?? 0))}
          keyOf={groupKey}
        />
        <MoreRows view={view} more={rows.reduce((turns, row) => turns + row.turns, 0) < total.turns} />
      </Card>
    </>
  );
}
