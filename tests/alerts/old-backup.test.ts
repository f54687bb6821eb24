import { createWriteStream, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { channelHealth } from "@/lib/alerts/channel-health";
import { packed, unpacked } from "@/lib/data/backup/archive";
import { restoreBackup } from "@/lib/data/backup/restore";
import { openTestApp } from "../support/app";
import { ROOT } from "../support/server";
import { noticeWith } from "./rig";

const app = await openTestApp();

async function* withOpenAlert(file: string) {
  for await (const entry of unpacked(file)) {
    yield entry;
    if (!entry.name.startsWith("settings/Channel/")) continue;
    const channelId = JSON.parse(gunzipSync(entry.content).toString()).id;
    const notice = JSON.stringify(noticeWith());
    const row = {
      id: "alert-1",
      channelId,
      findingIds: ["truncation-1"],
      muted: false,
      notice,
      missingSince: new Date(),
    };
    yield { name: "settings/Alert/000000.ndjson.gz", content: gzipSync(`${JSON.stringify(row)}\n`) };
  }
}

test("an alert that was open in a backup of 0.1.0 is restored", async () => {
  const folder = mkdtempSync(join(tmpdir(), "turnlog-test-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [kept, alerting] = [join(folder, "kept.tar"), join(folder, "alerting.tar")];
  writeFileSync(kept, gunzipSync(readFileSync(join(ROOT, "tests/upgrade/releases/0.1.0/backup.tar.gz"))));
  await pipeline(packed(withOpenAlert(kept)), createWriteStream(alerting));
  await restoreBackup(app, alerting);
  expect(await channelHealth(app.settings)).toMatchObject([{ open_alerts: 1, failing: false }]);
});
