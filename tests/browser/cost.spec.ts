import { readFileSync } from "node:fs";
import { expect, signIn, test, verdict } from "./fixtures";

const turn = (more) => ({ model: "gpt-4o", stop_reason: "stop", ...more });
const firstCells = (page, table) => page.getByRole("region", { name: table }).locator("tbody td:first-child");

test("each table of the Cost page is cut in the order that it shows, and downloads whole", async ({ page, server }) => {
  await server.send([
    ...[1, 2, 3].map((id) => turn({ id: `busy-${id}`, route: "busy", billing: "free", cost_usd: 0.5 })),
    turn({ route: "dear", billing: "paid", user: "whale", cost_usd: 40 }),
    turn({ route: "trial", billing: "free", user: "张伟", cost_usd: 6 }),
    turn({ route: "other", billing: "free", user: "ann", cost_usd: 0.5 }),
  ]);
  await signIn(page, server, "/cost?group_by=route&limit=1");
  await expect(verdict(page)).toContainText("The most went on route trial: $6.00. All turns cost $48.00.");
  await expect(firstCells(page, "Cost by group")).toHaveText(["dear"]);
  await expect(firstCells(page, "Free turns by group")).toHaveText(["trial"]);
  await expect(firstCells(page, "Costliest free users")).toHaveText(["张伟", "ann"]);

  await page.getByRole("navigation", { name: "Sort by" }).getByRole("link", { name: "Turns" }).click();
  await expect(firstCells(page, "Cost by group")).toHaveText(["busy"]);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    page.getByRole("link", { name: /CSV\s+of all turns/ }).click(),
  ]);
  const routes = readFileSync(await download.path(), "utf8").match(/(?<=\n)\w+/g);
  expect(routes).toEqual(["busy", "dear", "other", "trial"]);
});

test("the Cost page offers this month and last month, by the zone's calendar", async ({ page, server }) => {
  const first = Temporal.Now.plainDateISO("Asia/Shanghai").with({ day: 1 });
  const start = first.toZonedDateTime("Asia/Shanghai").epochMilliseconds;
  await server.send([
    turn({ ts: start, billing: "free", cost_usd: 2 }),
    turn({ ts: start - 1, billing: "free", cost_usd: 5 }),
  ]);
  await signIn(page, server, "/cost?tz=Asia/Shanghai");
  await page.getByRole("link", { name: "This month" }).click();
  await expect(verdict(page)).toContainText("Free turns cost $2.00 this month");
  await page.getByRole("link", { name: "Last month" }).click();
  const name = first
    .subtract({ months: 1 })
    .withCalendar("gregory")
    .toLocaleString("en", { month: "long", year: "numeric" });
  await expect(verdict(page)).toContainText(`Free turns cost $5.00 in ${name}`);
});
