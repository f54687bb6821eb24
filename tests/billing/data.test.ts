import { createWriteStream, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { beforeEach, expect, onTestFinished, test } from "vitest";
import { restoreBackup } from "@/lib/data/backup/restore";
import { writeBackup } from "@/lib/data/backup/write";
import { eraseUser, finishErasures, previewErasure } from "@/lib/data/erasure";
import { changeRetention } from "@/lib/data/retention";
import { sql } from "@/lib/store/sql";
import { DAY, HOUR } from "@/lib/time/units";
import { emptyStores } from "../data/figures";
import { post } from "../ingest/posting";
import { openTestApp } from "../support/app";
import { paid, plan, record, refund, send, shownBy, T0, turn } from "./examples";

const app = await openTestApp();
beforeEach(() => emptyStores(app));

/** What each stored copy of a record names. */
async function storedRecords(): Promise<string[]> {
  const { data } = await app.store.engine.query(
    sql`SELECT DISTINCT concat(request_id, turn_id, user) AS name FROM billing_records ORDER BY name`,
  );
  return data.map(({ name }) => name);
}

test("a backup keeps the records, those not yet applied too, and they go on working", async () => {
  const turns = [paid("a"), paid("b"), turn("c", { user: "u" }), turn("d", { user: "v" })];
  await send(app, "chat", [...turns, refund("a"), refund("late"), plan("u", "free", T0)]);
  await app.store.billing.applyPlans();
  await post(app, [refund("b"), plan("v", "paid", T0)], "service=chat");
  const folder = mkdtempSync(join(tmpdir(), "turnlog-backup-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await pipeline(await writeBackup(app), createWriteStream(join(folder, "backup.tar")));
  await emptyStores(app);

  expect((await restoreBackup(app, join(folder, "backup.tar"))).records).toEqual({ turns: 4, billing_records: 5 });
  const expected = { a: "refunded", b: "refunded", c: "free", d: "paid" };
  expect(await shownBy(app, "chat")).toEqual(expected);
  await send(app, "chat", [...turns, paid("late")]);
  expect(await shownBy(app, "chat")).toEqual({ ...expected, late: "refunded" });
});

test("a user's plans and refunds are erased with them, and pass to nobody else", async () => {
  const bobs = [paid("reused", { request_id: "a", user: "bob", ts: T0 - 9 * DAY }), paid("b", { user: "bob" })];
  await send(app, "chat", [paid("a", { user: "ann" }), turn("t", { user: "ann" }), ...bobs]);
  await send(app, "chat", [
    ...[
      refund("a"),
      record({ turn_id: "t", charged: 1 }),
      refund("unmatched", { user: "ann" }),
      plan("ann", "free", T0),
    ],
    ...[refund("b"), plan("bob", "paid", T0), plan("no turns", "free", T0)],
  ]);
  expect(await previewErasure(app, { user: "ann" })).toMatchObject({ turns: 2, frozen_turns: 0, billing_records: 4 });
  for (const user of ["ann", "no turns"]) await eraseUser(app, { user }, "admin");
  await finishErasures(app);

  expect(await storedRecords()).toEqual(["b", "bob"]);
  await send(app, "chat", [...bobs, turn("again", { user: "ann" })]);
  expect(await shownBy(app, "chat")).toEqual({ reused: "paid", b: "refunded", again: null });
});

test("retention removes refunds with their turns, whatever their own time, and keeps plans", async () => {
  const now = T0 + 10 * DAY;
  await send(app, "chat", [paid("old"), paid("kept", { ts: now })]);
  await send(app, "chat", [refund("old", { ts: now }), refund("kept"), refund("unmatched"), plan("u", "free", T0)]);
  const { removed } = await changeRetention(app, { days: 5, confirm: true }, "admin", now);
  expect(removed).toMatchObject({ turns: 1, billing_records: 2 });

  expect(await storedRecords()).toEqual(["kept", "u"]);
  await send(app, "chat", [
    paid("old", { ts: now + HOUR }),
    paid("kept", { ts: now }),
    turn("u", { user: "u", ts: now }),
  ]);
  expect(await shownBy(app, "chat")).toEqual({ old: "paid", kept: "refunded", u: "free" });
});
