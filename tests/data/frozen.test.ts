import { createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { expect, onTestFinished, test } from "vitest";
import { restoreBackup } from "@/lib/data/backup/restore";
import { writeBackup } from "@/lib/data/backup/write";
import { eraseUser, finishErasures, previewErasure } from "@/lib/data/erasure";
import { changeRetention } from "@/lib/data/retention";
import { freeze } from "@/lib/incidents/freeze";
import { openIncident } from "@/lib/incidents/incident";
import { readIncident } from "@/lib/incidents/input";
import { sql } from "@/lib/store/sql";
import { DAY } from "@/lib/time/units";
import { openTestApp } from "../support/app";
import { sendRecords } from "../support/send-records";
import { emptyStores, figuresOf, turnAt } from "./figures";

const app = await openTestApp();
const TIME = Date.UTC(2025, 5, 1, 12);

async function postmortems() {
  const { data: turns } = await app.store.engine.query(sql`SELECT * FROM frozen_turns ORDER BY id`);
  return { revisions: await app.settings.incidentRevision.findMany(), turns };
}

test("a frozen postmortem outlasts retention and a restore, and loses only an erased user's rows", async () => {
  const cut = { stop_reason: "length", billing: "paid", tags: { lang: "zh" } };
  await sendRecords(
    app,
    ["ann", "bo", "ann"].map((user, id) => turnAt(TIME + id, id, { ...cut, user })),
  );
  const fields = readIncident({ title: "Cut replies", from: TIME - DAY, to: TIME + DAY });
  await freeze(app, await openIncident(app.settings, fields, "admin"), "admin");
  const frozen = await postmortems();
  expect(frozen.turns).toHaveLength(3);

  await changeRetention(app, { days: 1, confirm: true }, "admin", Date.now());
  expect((await figuresOf(app)).turns).toEqual([]);
  expect(await postmortems()).toEqual(frozen);

  const folder = mkdtempSync(join(tmpdir(), "turnlog-backup-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await pipeline(await writeBackup(app), createWriteStream(join(folder, "backup.tar")));
  await emptyStores(app);
  await restoreBackup(app, join(folder, "backup.tar"));
  expect(await postmortems()).toEqual(frozen);

  expect(await previewErasure(app, { user: "ann" })).toMatchObject({ turns: 0, frozen_turns: 2 });
  await eraseUser(app, { user: "ann" }, "admin");
  await finishErasures(app);
  expect(await postmortems()).toEqual({ ...frozen, turns: [frozen.turns[1]] });
});
