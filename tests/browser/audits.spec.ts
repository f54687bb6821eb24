import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const HOUR = 3_600_000;
const turn = (fields) => ({
  model: "gpt-4o",
  stop_reason: "stop",
  input_tokens: 1000,
  output_tokens: 100,
  text_length: 400,
  ...fields,
});
const card = (page: Page, title: string | RegExp) =>
  page.locator("section").filter({ has: page.getByRole("heading", { name: title, exact: true }) });
const parameter = (page: Page, name: string) => new URL(page.url()).searchParams.get(name);
const openPage = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();

test("incident A: from the overview to a cap that reasoning used up", async ({ page, demo }) => {
  await signIn(page, demo);
  await card(page, "Replies cut off").getByRole("link", { name: "Truncation" }).click();
  await expect(verdict(page)).toContainText("google/gemini-2.5-pro");
  await page
    .getByRole("region", { name: "Truncation by group" })
    .getByRole("link", { name: "google/gemini-2.5-pro" })
    .click();
  const lengths = card(page, "How long were the replies?");
  await expect(lengths.locator("svg").getByText("cap 1,500")).toBeVisible();
  await expect(lengths).toContainText(/9\d(\.\d)?% of the cut turns' output/);

  await page.getByRole("link", { name: /^Starved/ }).click();
  await page.getByRole("region", { name: "Turns" }).getByRole("link").first().click();
  await expect(verdict(page)).toContainText("the budget went before the first word");
  await expect(card(page, "All that is stored")).toContainText(/tag\.lang\s*zh/);
  await expectUsable(page);
});

test("incident B: from the overview to a fallback window", async ({ page, demo }) => {
  await signIn(page, demo);
  await card(page, "Window mismatches").getByRole("link", { name: "Windows" }).click();
  await expect(verdict(page)).toContainText(
    "ainovel / writer runs with a window of 200,000 tokens, though it declared 1,000,000.",
  );
  const [broken, fixed] = await card(page, "ainovel / writer").all();
  for (const text of [
    "well-known fallback",
    "4 of 4 mismatched",
    "unproven from 345,042 to 850,000",
    "context_window=1000000",
  ]) {
    await expect(broken).toContainText(text);
  }
  for (const text of ["Resolved", "Restart pending", "213,855"]) await expect(fixed).toContainText(text);
  await broken.getByRole("link", { name: /^The turn at/ }).click();
  await expect(page.getByRole("region", { name: "Turns" })).toContainText("200,000");
});

test("incident D: from the overview to the route that drops its cap", async ({ page, demo }) => {
  await signIn(page, demo);
  await card(page, "Window mismatches").getByRole("link", { name: "Windows" }).click();
  await expect(card(page, "hermes / gateway")).toContainText(
    /cap of 16,384, which hermes \/ cli sends, but [\d,]+ turns here sent none.*no reply passed 4,096/,
  );
});

for (const path of ["/", "/truncation", "/windows?limit=4", "/cost", "/turns?limit=10"]) {
  test(`${path} is usable in both themes and on a phone`, async ({ page, demo }) => {
    await signIn(page, demo, path);
    await expect(verdict(page)).toBeVisible();
    await expectUsable(page);
  });
}

test("the toolbar keeps its state in the address, from page to page", async ({ page, demo }) => {
  await signIn(page, demo, "/truncation");
  await page.getByRole("button", { name: /last 24 hours/i }).click();
  await page.getByLabel("Time zone").selectOption("Asia/Shanghai");
  await page.getByRole("button", { name: "Last 7 days" }).click();
  await page.getByRole("button", { name: "Filter" }).click();
  await page.getByRole("button", { name: /^video/ }).click();
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "By model" }).click();
  await page.getByRole("button", { name: "tag.lang" }).click();
  await page.getByRole("button", { name: "model", exact: true }).click();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("region", { name: "Truncation by group" }).getByRole("row").nth(1)).toContainText("zh");
  await expect(page.getByRole("list", { name: "Markers" })).toContainText("Fix: cap 8,000");
  await page.getByRole("button", { name: /^Refresh and markers/ }).click();
  await page.getByRole("button", { name: "Show markers" }).click();
  await page.keyboard.press("Escape");
  await expect(page.getByRole("list", { name: "Markers" })).toBeHidden();

  await openPage(page, "Cost");
  await expect(page.getByRole("heading", { name: "Free turns by tag.lang" })).toBeVisible();
  expect(Object.fromEntries(new URL(page.url()).searchParams)).toEqual({
    tz: "Asia/Shanghai",
    from: "now-7d",
    service: "video",
    group_by: "tag.lang",
    markers: "off",
  });

  const plot = await page.locator("[data-zoom]").first().boundingBox();
  await page.mouse.move(plot.x + plot.width / 2, plot.y + 50);
  await page.mouse.down();
  await page.mouse.move(plot.x + 0.75 * plot.width, plot.y + 50, { steps: 3 });
  await page.mouse.up();
  await page.waitForURL(/to=/);
  expect((Date.parse(parameter(page, "to")) - Date.parse(parameter(page, "from"))) / HOUR).toBeGreaterThan(40);
  expect((Date.parse(parameter(page, "to")) - Date.parse(parameter(page, "from"))) / HOUR).toBeLessThan(50);

  await page.getByRole("button", { name: /Shanghai/ }).click();
  await page.getByLabel("From", { exact: true }).fill("2025-03-01T08:00");
  await page.getByLabel("To", { exact: true }).fill("2025-03-01T09:00");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(verdict(page)).toContainText("No turn matches these filters from 1 Mar 2025 08:00");
  expect(parameter(page, "from")).toBe("2025-03-01T00:00:00.000Z");
});

test("a page refreshes itself, and pricing a model reprices its history", async ({ page, server }) => {
  const free = turn({ model: "自研模型", billing: "free", input_tokens: 1e6, output_tokens: 1e5 });
  await server.send([free]);
  await signIn(page, server, "/cost?refresh=1s");
  await expect(verdict(page)).toContainText("The cost of 1 free turn in the last 24 hours is unknown");
  await server.send([free]);
  await expect(verdict(page)).toContainText("2 free turns");

  const form = page.getByRole("group", { name: "Price of 自研模型" });
  await form.getByLabel("Input").fill("2");
  await form.getByLabel("Output").fill("10");
  await form.getByRole("button", { name: "Save price" }).click();
  await expect(verdict(page)).toContainText("Free turns cost $6.00 in the last 24 hours, or $3.00 each.");
});

test("an own price sets tiers and fees, can be edited, and a turn's charges add up", async ({ page, server }) => {
  const counts = { input_tokens: 100_000, output_tokens: 1000, extra_usage: { web_searches: 3, maps_searches: 1 } };
  await server.send([turn({ model: "my-llm", service_tier: "batch", ...counts })]);
  await signIn(page, server, "/settings/prices");
  await page.getByRole("button", { name: "More rates" }).click();
  const fields = { Model: "my-llm ", Input: 2, Output: 10, "Batch input": 1, "Batch output": 5, Rate: 10 };
  for (const [label, value] of Object.entries(fields)) await page.getByLabel(label, { exact: true }).fill(`${value}`);
  await page.getByLabel("Name", { exact: true }).fill("web_searches");
  await expectUsable(page);
  await page.getByRole("button", { name: "Save price" }).click();
  await page.getByRole("link", { name: "Edit" }).click();
  await expect(page.getByLabel("Batch output")).toHaveValue("5");
  await page.getByLabel("Batch output").fill("4");
  await page.getByRole("button", { name: "Save price" }).click();
  await expect(page.getByRole("region", { name: "All prices" })).toContainText("Batch $1.00 in, $4.00 out");

  const [{ ts, service, id }] = (await server.read("turns")).turns;
  await page.goto(`${server.url}/turns/one?${new URLSearchParams({ at: ts, of: service, id })}`);
  const costs = page.getByRole("region", { name: "Counts and rates" }).locator("td:last-child");
  await expect(costs).toHaveText(["$0.100", "$0.004", "$0.030", "$0.134"]);
  await expect(page.getByText("rates are missing for maps_searches")).toBeVisible();
  await expectUsable(page);
});

test("a figure leads to exactly its turns, which page and export", async ({ page, server }) => {
  const ts = Date.now() - HOUR;
  const user = '=HYPERLINK("x")';
  await server.send([
    ...Array.from({ length: 60 }, (_, index) =>
      turn({ id: `cut${index}`, ts: ts + index, stop_reason: "length", user, route: "<b>r</b>" }),
    ),
    turn({ stop_reason: "length", purpose: "probe" }),
    turn({}),
  ]);
  await signIn(page, server, "/truncation");
  await expect(verdict(page)).toContainText("60 of 61");
  await page.getByRole("link", { name: /^Truncated/ }).click();
  const rows = page.getByRole("region", { name: "Turns" }).locator("tbody tr");
  await expect(rows).toHaveCount(50);
  await expect(rows.first()).toContainText("<b>r</b>");
  await page.getByRole("link", { name: "Older" }).click();
  await expect(rows).toHaveCount(10);

  async function exported(format: string) {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByRole("link", { name: `Export all as ${format}` }).click(),
    ]);
    return readFileSync(await download.path(), "utf8")
      .trimEnd()
      .split("\n");
  }
  const csv = await exported("CSV");
  expect(csv).toHaveLength(61);
  expect(csv[1]).toContain(`"'=HYPERLINK(""x"")"`);
  expect((await exported("NDJSON")).map((line) => JSON.parse(line).user)).toEqual(Array(60).fill(user));

  await page.getByLabel("Id to find").fill("cut7");
  await page.keyboard.press("Enter");
  await expect(rows).toHaveCount(1);
  await rows.getByRole("link").click();
  await expect(card(page, "Why it cost $0.0035")).toContainText("openai/gpt-4o");
});

test("what cannot be seen is never shown as healthy", async ({ page, server }) => {
  await server.send([{ model: "m", output_tokens: 5 }]);
  await signIn(page, server);
  for (const path of [
    "/truncation",
    "/windows",
    "/cost",
    "/turns?outcome=starved",
    "/cost?from=yesterdayish",
    "/turns/one?at=2025-01-01",
  ]) {
    await page.goto(server.url + path);
    await expect(verdict(page)).toHaveAttribute("data-verdict", "blind");
  }
});
