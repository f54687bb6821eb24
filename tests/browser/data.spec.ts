import { unpacked } from "@/lib/data/backup/archive";
import { DAY, MINUTE } from "@/lib/time/units";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const turn = (age, fields = {}) => ({ ts: Date.now() - age, model: "gpt-4o", stop_reason: "stop", ...fields });
const storedTurns = async (server) => (await server.read("truncation", { from: "2020-01-01" })).total.turns;

test("retention says what it will remove, and pages then say where the data ends", async ({ page, server }) => {
  await server.send([turn(40 * DAY), turn(20 * DAY), turn(MINUTE)]);
  await signIn(page, server, "/settings/data");
  await expect(verdict(page)).toContainText("Turns are kept for good");
  await page.getByLabel("Days to keep").fill("7");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("status").filter({ hasText: "Keeping 7 days removes 2 turns now" })).toBeVisible();
  await expectUsable(page);
  expect(await storedTurns(server)).toBe(3);

  await page.getByRole("button", { name: "Remove them and keep 7 days" }).click();
  await expect(verdict(page)).toContainText("Turns are kept for 7 days");
  expect(await storedTurns(server)).toBe(1);
  await page.getByRole("button", { name: "Keep everything from now on" }).click();
  await expect(verdict(page)).toContainText(/kept for good.*were not kept/);

  const notice = page.getByText("This range reaches past retention");
  await page.goto(`${server.url}/truncation?from=now-30d`);
  await expect(notice).toBeVisible();
  await expectUsable(page);
  await page.getByRole("link", { name: "Show only what is kept" }).click();
  await expect(notice).toBeHidden();
});

test("an admin finds a user's turns, erases them and downloads a backup", async ({ page, server }) => {
  await server.send([turn(DAY, { user: "<b>张三" }), turn(MINUTE, { user: "<b>张三" }), turn(MINUTE, { user: "ann" })]);
  await signIn(page, server, "/settings/data");
  const find = async (user) => {
    await page.getByLabel("User id").fill(user);
    await page.getByRole("button", { name: "Find their turns" }).click();
  };
  await find("Ann");
  await expect(page.getByText("No turn has that user")).toBeVisible();
  await find("<b>张三");
  await expect(page.getByText("This erases 2 turns of <b>张三, for good.")).toBeVisible();
  await expectUsable(page);
  await page.getByRole("button", { name: "Erase them" }).click();
  await expect(page.getByRole("region", { name: "Erasures" })).toContainText("Erased", { timeout: 60_000 });
  expect(await storedTurns(server)).toBe(1);

  const download = page.waitForEvent("download");
  await page.getByRole("link", { name: "Download a backup" }).click();
  const names = [];
  for await (const { name } of unpacked(await (await download).path())) names.push(name);
  expect(names).toContain("records/turns/000000.parquet");
  await page.goto(`${server.url}/settings/changes`);
  await expect(page.getByRole("main")).toContainText("Erased 2 turns of one user");
  await expect(page.getByRole("main")).not.toContainText("张三");
});

test("the status page shows disk use, growth and ingest lag", async ({ page, server }) => {
  await signIn(page, server, "/settings/status");
  await expect(page.getByText("Known after the first whole UTC day")).toBeVisible();
  await expect(page.getByText("Nothing arrived.")).toBeVisible();
  await expectUsable(page);

  await server.send([2, 3, 3, 3, 4].map((days, id) => turn(days * DAY, { id: String(id), service: "batch" })));
  await page.reload();
  await expect(page.getByRole("region", { name: "Lag by service" })).toContainText(/batch\s*5\s*2 days\s*3 days/);
  await expect(page.getByRole("region", { name: "Disk use by kind of data" })).toContainText(/turns\s*5\s*[\d.]+ KB/);
  await expect(page.getByText("1 turn, mean of 3 days")).toBeVisible();
  await expect(page.locator(".recharts-bar-rectangle path")).toHaveCount(3);

  await server.read("findings");
  await page.reload();
  await expect(page.locator("#findings")).toContainText(/Last evaluated just now.*truncation[\d.]+ m?s/);
  await expectUsable(page);
});
