import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

test("an admin adds a budget, sees it passed, follows it to its finding, raises it and removes it", async ({
  page,
  server,
}) => {
  await signIn(page, server, "/cost/budgets");
  await expect(verdict(page)).toContainText("There are no budgets yet");

  await page.getByLabel("Dollars").fill("5");
  await page.getByLabel("Values of billing").fill("gratis?");
  await page.getByRole("button", { name: "Add budget" }).click();
  await expect(page.getByText("expected paid, free, refunded or unlabelled")).toBeVisible();
  await page.getByLabel("Values of service").fill("chat, 客服");
  await page.getByLabel("Values of billing").fill("free");
  await page.getByRole("button", { name: "Add budget" }).click();
  await expect(verdict(page)).toContainText("no recent turn passes its filters");

  const turn = { model: "gpt-4o", stop_reason: "stop", billing: "free", cost_usd: 4 };
  await server.send(["chat", "客服", "other"].map((service) => ({ ...turn, service })));
  await server.read("findings");
  await page.reload();
  await expect(verdict(page)).toContainText(
    "Free turns on chat and 客服 have cost $8.00 this month, past their monthly budget of $5.00.",
  );
  await expectUsable(page);
  await page.getByRole("link", { name: "Open the finding" }).click();
  await expect(verdict(page)).toContainText("past the monthly budget of $5.00");
  await page.getByRole("link", { name: "Budgets and their forecasts" }).click();

  const list = page.getByRole("list", { name: "Budgets" });
  await list.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("dialog").getByLabel("Dollars").fill("50");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(list).toContainText("$8.00 of $50.00 a month");
  await expect(verdict(page)).toContainText("Spend is within its budget so far");

  page.once("dialog", (dialog) => dialog.accept());
  await list.getByRole("button", { name: "Remove" }).click();
  await expect(verdict(page)).toContainText("There are no budgets yet");
});

test("the demo has budgets, each with a forecast", async ({ page, demo }) => {
  await signIn(page, demo, "/cost/budgets");
  await expect(page.getByRole("list", { name: "Budgets" }).getByText("Forecast:")).toHaveCount(2);
  await expectUsable(page);
});
