import type { ReactNode } from "react";
import { SERIES_COLORS } from "@/components/charts/chart-parts";
import { Meter } from "@/components/charts/meter";
import { TimeChart } from "@/components/charts/time-chart";
import { Card, Nothing } from "@/components/ui/card";
import { type Column, Table } from "@/components/ui/table";
import type { Status } from "@/lib/data/status";
import { bytes, count, counted } from "@/lib/text/figures";
import { DAY, floorTo, iso } from "@/lib/time/units";

const DAYS_DRAWN = 30;
const [COLOR = ""] = SERIES_COLORS;

export function GrowthCard({ status, now }: { status: Status; now: number }): ReactNode {
  const tomorrow = floorTo(now, DAY) + DAY;
  const edges = Array.from({ length: DAYS_DRAWN + 1 }, (_, index) => tomorrow - (DAYS_DRAWN - index) * DAY);
  const days = edges.slice(0, -1).map((start) => status.disk.days.find(({ day }) => iso(start).startsWith(day)));
  return (
    <Card
      title="Disk by day"
      note={`What the turns of each of the last ${DAYS_DRAWN} UTC days take, without their rollups.`}
    >
      {days.some(Boolean) ? (
        <TimeChart
          label="Disk taken by each day's turns"
          axis={{ edges, tz: "UTC", markers: [] }}
          series={[{ label: "On disk", color: COLOR, values: days.map((day) => day?.bytes ?? 0) }]}
          notes={days.map((day) => counted(day?.rows ?? 0, "row"))}
          unit="bytes"
          zoom={false}
          bare
        />
      ) : (
        <Nothing>No turn is from these days.</Nothing>
      )}
    </Card>
  );
}

interface Use {
  table: string;
  rows?: number;
  bytes: number;
}

const NAMES: Record<string, string> = { events: "startups and other events" };

export function DiskCard({ disk }: Pick<Status, "disk">): ReactNode {
  const columns: Column<Use>[] = [
    {
      header: "What",
      cell: ({ table }) => <div className="first-letter:uppercase">{NAMES[table] ?? table.replaceAll("_", " ")}</div>,
    },
    { header: "Rows", numeric: true, cell: ({ rows }) => count(rows) },
    { header: "Size", numeric: true, cell: (use) => bytes(use.bytes) },
    {
      header: "Share",
      wide: true,
      cell: (use) => <Meter className="w-24" parts={[{ share: use.bytes / disk.used_bytes, color: COLOR }]} />,
    },
  ];
  const rows = [...disk.tables, { table: "settings", bytes: disk.settings_bytes }].sort((a, b) => b.bytes - a.bytes);
  return (
    <Card title="Disk use">
      <Table label="Disk use by kind of data" columns={columns} rows={rows} keyOf={({ table }) => table} />
    </Card>
  );
}
