import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const names = { provider: "openrouter", model: "google/gemini-2.5-pro" };
const turn = (day, cost_usd) => ({ ...names, ts: `${day}T12:00:00Z`, billing: "free", cost_usd });
const total = (ts, cost_usd, requests) => ({ type: "daily_total", ...names, ts, cost_usd, requests });

test("a statement says where the bill and the logs part, and takes an invoice", async ({ page, server }) => {
  await server.send([turn("2025-10-30", 7), turn("2025-11-02", 6), turn("2025-11-03", 2)]);
  await server.send([total("2025-11-02", 6, 1), total("2025-11-03", 4, 2)]);
  await signIn(page, server, "/cost/statement?month=2025-12");
  await page.getByRole("button", { name: "The month before" }).click();
  await expect(verdict(page)).toContainText("The logs explain 80% of the $10.00 that openrouter billed.");
  const days = page.getByRole("region", { name: "Days of openrouter" });
  await expect(days.getByRole("cell")).toHaveText(["3 Nov", "2", "1", "$4.00", "$2.00", "+$2.00", "1 call not logged"]);
  await expectUsable(page);

  await page.getByRole("combobox", { name: "Provider", exact: true }).fill("openrouter");
  await page.getByLabel("Billed, in US dollars").fill("16");
  await page.getByRole("button", { name: "Save the amount" }).click();
  await expect(verdict(page)).toContainText("The logs explain 50% of the $16.00");

  await page.setViewportSize({ width: 700, height: 1000 });
  await page.emulateMedia({ media: "print" });
  await expect(page.getByRole("columnheader", { name: "October" })).toBeVisible();
  await expect(page.getByRole("button")).toHaveCount(0);
  await page.emulateMedia({ media: "screen" });

  await days.getByRole("link", { name: "$2.00" }).click();
  await expect(page).toHaveURL(/\/turns\?/);
  await expect(page.locator("tbody tr")).toHaveCount(1);

  await page.goto(`${server.url}/cost/statement?month=2025-11&billing=free`);
  await expect(verdict(page)).toContainText("Bills that cannot be cut by billing are left out.");
});
