import { statfs } from "node:fs/promises";
import { channelHealth } from "@/lib/alerts/channel-health";
import { lastCheck } from "@/lib/alerts/check";
import type { Dataset } from "@/lib/queries/dataset";
import type { App } from "@/lib/server/app";
import { staleNodes } from "@/lib/store/rollups/builder";
import { HOUR, SECOND } from "@/lib/time/units";
import type { Family } from "./gauges";

/** How the stores and the background work are doing. */
export async function upkeepFamilies(app: App, data: Dataset, now: number): Promise<Family[]> {
  const [disk, channels] = await Promise.all([
    app.config.clickhouseUrl ? undefined : statfs(app.config.dataDir),
    channelHealth(app.settings),
  ]);
  const single = (name: string, help: string, value: number | null): Family => ({ name, help, samples: [[{}, value]] });
  const sum = (values: readonly number[]): number => values.reduce((a, b) => a + b, 0);
  return [
    single(
      "stored_rows",
      "Rows of turns on disk, with resends that have yet to be merged.",
      sum(data.days.map(({ rows }) => rows)),
    ),
    single(
      "rollup_backlog",
      "Finished hours that wait to be rolled up. Reads of them are slower.",
      staleNodes(data, HOUR, now).length,
    ),
    single("disk_free_bytes", "Free space for the embedded store.", disk ? disk.bavail * disk.bsize : null),
    single("alert_channels", "Alert channels.", channels.length),
    single(
      "alert_channels_failing",
      "Channels whose latest attempt failed, or that have a message stuck.",
      channels.filter(({ failing }) => failing).length,
    ),
    single(
      "alerts_missed",
      "Open alerts whose latest message was refused, and is not tried again unasked.",
      sum(channels.map(({ missed_alerts }) => missed_alerts)),
    ),
    single("alert_deliveries_pending", "Messages that wait to be sent.", sum(channels.map(({ pending }) => pending))),
    single(
      "alert_check_timestamp_seconds",
      "When this process last checked for problems to alert on.",
      lastCheck(app).at / SECOND,
    ),
  ];
}
