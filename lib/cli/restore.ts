import { statSync } from "node:fs";
import { readableHeader, warnOfDamage } from "@/lib/data/backup/header";
import { type Restored, restoreBackup } from "@/lib/data/backup/restore";
import { readConfig } from "@/lib/server/config";
import { createLog } from "@/lib/server/log";
import { closeApp, openApp } from "@/lib/server/open-app";
import { count, counted, percent } from "@/lib/text/figures";
import { showStatus } from "./status-line";

export async function check(file: string): Promise<void> {
  const header = await readableHeader(file);
  const { release, started_at } = header;
  process.stdout.write(`${file} is whole. Turnlog ${release} wrote it at ${started_at}.\n`);
  process.stderr.write(warnOfDamage(header));
}

function summaryOf({ header, records, settings, retentionDays }: Restored): string[] {
  const settingRows = Object.values(settings).reduce((sum, rows) => sum + rows, 0);
  return [
    `Restored the backup of ${header.started_at}:`,
    ...Object.entries({ ...records, settings: settingRows }).map(
      ([name, rows]) => `${count(rows).padStart(15)}  ${name}`,
    ),
    ...(retentionDays === null
      ? []
      : [`Retention was ${counted(retentionDays, "day")} and is now off. Set it again under Settings, Data.`]),
    "Start the server with the same settings. Figures are exact at once, and quick again when the rollups are rebuilt.",
  ];
}

export async function restore(file: string, root: string): Promise<void> {
  const app = await openApp(readConfig(process.env, root), createLog());
  try {
    let loaded = 0;
    showStatus("Checking the file");
    const restored = await restoreBackup(app, file, (size) => {
      loaded += size;
      showStatus(`Restoring: ${percent(loaded / statSync(file).size)}`);
    }).finally(() => showStatus(""));
    process.stdout.write(`${summaryOf(restored).join("\n")}\n`);
    process.stderr.write(warnOfDamage(restored.header));
  } finally {
    await closeApp(app);
  }
}
