import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { expect, signIn, test } from "./fixtures";

const cut = (user, more) => ({
  service: "chat",
  model: "gpt-4o",
  stop_reason: "length",
  billing: "paid",
  charged: 10,
  user,
  ...more,
});

test("the Cost page says who is owed, and gives the list for its range and filters", async ({ page, server }) => {
  await server.send([
    cut("ann", { ts: Date.now() - 2000 }),
    cut("张伟", { ts: Date.now() - 1000, error: "overloaded", charged: 5 }),
    cut("long ago", { ts: Date.now() - 3 * 86_400_000 }),
    cut("elsewhere", { model: "o3" }),
  ]);
  await signIn(page, server, "/cost?model=gpt-4o");
  const table = page.getByRole("region", { name: "Refunds owed" });
  await expect(table.locator("tbody td")).toHaveText(["chat", "2", "2", "15"]);

  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: "Refund list" }).click(),
  ]);
  const rows = parse(readFileSync(await download.path()), { columns: true, bom: true });
  expect(rows).toMatchObject([
    { user: "ann", charged: "10" },
    { user: "张伟", charged: "5" },
  ]);

  await table.getByRole("link", { name: "15" }).click();
  await expect(page.getByRole("region", { name: "Turns" }).locator("tbody tr")).toHaveCount(2);
});
