import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Facts } from "@/components/ui/facts";
import { Stat, Stats } from "@/components/ui/stat";
import { Verdict } from "@/components/ui/verdict";
import { type Status, usableBytes } from "@/lib/data/status";
import { bytes, counted, UNKNOWN } from "@/lib/text/figures";
import { ago, duration } from "@/lib/text/times";
import { DamageCard } from "./damage-card";
import { DetectorsCard } from "./detectors-card";
import { DiskCard, GrowthCard } from "./disk-cards";
import { LagCard } from "./lag-card";
import { lagInWords, roomInWords, statusVerdict } from "./status-verdict";

const STORES = {
  embedded: "Embedded ClickHouse",
  server: "ClickHouse server",
  cluster: "ClickHouse cluster",
  sqlite: "SQLite",
  postgresql: "PostgreSQL",
};

function outlookOf({ growth }: Status): string | undefined {
  if (!growth) return undefined;
  if (growth.days_until_full !== null) return `Room for ${roomInWords(growth.days_until_full)}`;
  return growth.levels_off_at_bytes ? `Retention holds turns to ${bytes(growth.levels_off_at_bytes)}` : undefined;
}

function Figures({ status }: { status: Status }): ReactNode {
  const { disk, growth } = status;
  const { total: lag, period_ms } = status.ingest_lag;
  const turns = disk.tables.find(({ table }) => table === "turns");
  return (
    <Stats>
      <Stat
        label="Disk used"
        value={bytes(disk.used_bytes)}
        detail={turns && `${bytes(turns.bytes / turns.rows)} for each raw turn`}
      />
      <Stat label="Disk free" value={bytes(usableBytes(disk.volumes))} detail={outlookOf(status)} />
      <Stat
        label="Growth a day"
        value={bytes(growth?.bytes_per_day)}
        detail={
          growth
            ? `${counted(growth.turns_per_day, "turn")}, mean of ${counted(growth.measured_days, "day")}`
            : "Known after the first whole UTC day"
        }
      />
      <Stat
        label="Median ingest lag"
        value={lag ? lagInWords(lag.median_ms) : UNKNOWN}
        detail={`${counted(lag?.turns ?? 0, "turn")} in the last ${duration(period_ms)}`}
      />
    </Stats>
  );
}

function InstallCard({ status, now }: { status: Status; now: number }): ReactNode {
  const { stores, disk, retention, process, last_backup, hours_to_roll_up: hours } = status;
  return (
    <Card title="This install">
      <Facts
        facts={[
          ["Release", status.release],
          ["Stores", `${STORES[stores.records]} and ${STORES[stores.settings]}`],
          disk.volumes.length > 1 && [
            "Free on each shard",
            disk.volumes.map((volume) => bytes(volume.free_bytes)).join(", "),
          ],
          ["This process", `Up ${duration(process.uptime_ms)}, with ${bytes(process.memory_bytes)} of memory`],
          ["Rollups", hours === 0 ? "Up to date" : `${counted(hours, "hour")} to go. Figures are exact, but slower.`],
          ["Retention", retention.days === null ? "Everything is kept" : counted(retention.days, "day")],
          ["Last backup", last_backup ? ago(last_backup, now) : "None"],
        ]}
      />
    </Card>
  );
}

export function StatusView({ status, now }: { status: Status; now: number }): ReactNode {
  const { tone, title, detail } = statusVerdict(status);
  return (
    <>
      <Verdict tone={tone} detail={detail}>
        {title}
      </Verdict>
      <DamageCard damage={status.damage} />
      <Figures status={status} />
      <DetectorsCard job={status.findings} now={now} />
      <GrowthCard status={status} now={now} />
      <div className="grid gap-4 lg:grid-cols-2">
        <DiskCard disk={status.disk} />
        <InstallCard status={status} now={now} />
      </div>
      <LagCard lag={status.ingest_lag} />
    </>
  );
}
