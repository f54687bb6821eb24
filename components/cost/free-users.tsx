import type { ReactNode } from "react";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { QuietLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { CountLink } from "@/components/view/count-link";
import { groupKey } from "@/components/view/group-columns";
import type { View } from "@/components/view/view";
import { share } from "@/lib/queries/breakdown";
import { spend } from "@/lib/queries/cost";
import { counted, percent } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { Amount } from "./amount";
import { CostDownload } from "./cost-download";
import { perFreeTurnText } from "./wording";

const MOST_USERS = 10;

/** This takes longer the more users there are, so the page does not wait for it. */
export async function FreeUsers({ view }: { view: View }): Promise<ReactNode> {
  const free = { ...view.selection, filters: { ...view.selection.filters, billing: ["free"] } };
  // One more, since the turns that name no user may take a place.
  const { total, rows } = await spend(view.data, free, { groupBy: ["user"], limit: MOST_USERS + 1, sort: "cost" });
  const users = rows.filter(({ group }) => group.user).slice(0, MOST_USERS);
  const title = "Costliest free users";
  if (users.length === 0) {
    return (
      <Card title={title}>
        <Nothing>
          No free turn says whose it was. Send <Code>user</Code> to see who costs the most.
        </Nothing>
      </Card>
    );
  }

  type Row = (typeof rows)[number];
  const turnsOf = ({ group }: Row): string => view.link("/turns", { user: group.user, billing: "free" });
  const shareOf = (dollars: number | null): string =>
    percent(dollars === null ? null : share(dollars, total.cost_usd ?? 0));
  const columns: Column<Row>[] = [
    {
      header: "User",
      cell: ({ group }) => (
        <QuietLink href={view.here({ user: group.user })}>
          <Name>{group.user}</Name>
        </QuietLink>
      ),
    },
    {
      header: "Cost",
      numeric: true,
      cell: (row) => (
        <QuietLink href={turnsOf(row)}>
          <Amount>{costText(row)}</Amount>
        </QuietLink>
      ),
    },
    { header: "Share", numeric: true, cell: (row) => shareOf(row.cost_usd) },
    { header: "Free turns", numeric: true, cell: (row) => <CountLink turns={row.turns} href={turnsOf(row)} /> },
    { header: "Per turn", numeric: true, wide: true, cell: (row) => <Amount>{perFreeTurnText(row)}</Amount> },
  ];
  const listed = users.reduce((dollars, row) => dollars + (row.cost_usd ?? 0), 0);
  const nameless = rows.find(({ group }) => !group.user);
  const note = [
    total.cost_usd && `${counted(users.length, "user")} took ${shareOf(listed)} of what free turns cost.`,
    nameless && `No user is named on ${counted(nameless.turns, "free turn")} (${costText(nameless)}).`,
  ];
  return (
    <Card
      title={title}
      note={note.filter(Boolean).join(" ")}
      actions={
        <CostDownload view={view} of="free users" changes={{ group_by: "user", billing: "free", sort: "cost" }} />
      }
    >
      <Table label={title} columns={columns} rows={users} keyOf={groupKey} />
    </Card>
  );
}
