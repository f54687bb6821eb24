import type { ReactNode } from "react";
import { MoreRows } from "@/components/view/group-columns";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { windows } from "@/lib/queries/windows/windows";
import { CalmRows } from "./calm-rows";
import { WindowsVerdict } from "./verdict";
import { WindowCard } from "./window-card";
import { CALM, rowKey, urgencyOf } from "./wording";

/** So few rows all get a card. */
const FEW_ROWS = 3;

export async function windowsView(view: View): Promise<ReactNode> {
  const [rows, markers] = await Promise.all([
    windows(view.data, view.selection, view.groupBy.includes("instance")),
    view.markers(),
  ]);
  if (rows.length === 0) return <NoTurns view={view} />;
  const ranked = rows.map((row) => ({ row, urgency: urgencyOf(row, rows) })).sort((a, b) => a.urgency - b.urgency);
  const { cards = [], calm } = Object.groupBy(ranked, ({ urgency }) =>
    urgency < CALM || rows.length <= FEW_ROWS ? "cards" : "calm",
  );
  return (
    <>
      <WindowsVerdict rows={rows} />
      {cards.slice(0, view.limit).map(({ row }) => (
        <WindowCard
          key={rowKey(row)}
          view={view}
          row={row}
          rows={rows}
          markers={markers}
          isBrief={rows.length > FEW_ROWS && row.mismatched_turns === 0}
        />
      ))}
      <MoreRows view={view} more={cards.length > view.limit} />
      {calm && <CalmRows view={view} rows={calm.map(({ row }) => row)} />}
    </>
  );
}
