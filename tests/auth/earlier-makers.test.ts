import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { openSqliteSettings } from "@/lib/settings/settings";
import { ROOT } from "../support/server";

test("an upgrade learns from Changes who made each key and link, and who was removed", async () => {
  const folder = mkdtempSync(join(tmpdir(), "turnlog-makers-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [file, earlier, all] = [join(folder, "settings.db"), join(folder, "earlier"), join(ROOT, "prisma/migrations")];
  cpSync(all, earlier, { recursive: true, filter: (path) => !(Number.parseInt(basename(path), 10) >= 21) });

  const old = await openSqliteSettings(file, earlier);
  const [select, expiresAt] = [{ id: true }, new Date(Date.now() + 1e6)];
  await old.credential.create({ data: { kind: "key", hash: "1", role: "read", name: "ci", service: "chat" }, select });
  for (const email of ["alias@x.test", "new@x.test"])
    await old.invitation.create({ data: { hash: email, email, role: "admin", expiresAt }, select });
  for (const [who, what] of [
    ["gone@x.test", 'Created the read key "ci" for chat'],
    ["gone@x.test", "Invited alias@x.test as admin"],
    ["lead@x.test", "Invited new@x.test as admin"],
    ["lead@x.test", "Removed gone@x.test"],
    ["lead@x.test", "Removed the price of claude@2025"],
  ])
    await old.change.create({ data: { who, what } });
  await old.$disconnect();

  const settings = await openSqliteSettings(file, all);
  expect(await settings.credential.findMany()).toMatchObject([{ madeBy: "gone@x.test" }]);
  expect(await settings.invitation.findMany()).toMatchObject([{ email: "new@x.test", madeBy: "lead@x.test" }]);
  expect(await settings.removedPerson.findMany()).toEqual([{ email: "gone@x.test", subject: null }]);
  await settings.$disconnect();
});
