import type { ReactNode } from "react";
import { MarkerList } from "@/components/charts/marker-list";
import { MoreRows } from "@/components/view/group-columns";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { windows } from "@/lib/queries/windows/windows";
import { WindowsVerdict } from "./verdict";
import { WindowCard } from "./window-card";
import { urgencyOf } from "./wording";

export async function windowsView(view: View): Promise<ReactNode> {
  const [rows, axis] = await Promise.all([
    windows(view.data, view.selection, view.groupBy.includes("instance")),
    view.axis(),
  ]);
  if (rows.length === 0) return <NoTurns view={view} />;
  const urgency = new Map(rows.map((row) => [row, urgencyOf(row, rows)]));
  const shown = rows.toSorted((a, b) => (urgency.get(a) ?? 0) - (urgency.get(b) ?? 0)).slice(0, view.limit);
  return (
    <>
      <WindowsVerdict rows={rows} />
      <MarkerList {...axis} />
      {shown.map((row) => (
        <WindowCard
          key={JSON.stringify([row.env, row.service, row.route, row.provider, row.model, row.instance])}
          view={view}
          row={row}
          rows={rows}
        />
      ))}
      <MoreRows view={view} more={rows.length > shown.length} />
    </>
  );
}
