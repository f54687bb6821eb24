import { ndjson } from "../support/server";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const own = { llm: "gpt-4o", why: "length", usage: { out: 1500 }, plan: "trial", prompt: "write my secret diary" };

test("a log in its own words goes from skipped to counted", async ({ page, server }) => {
  await signIn(page, server, "/sources");
  await expect(verdict(page)).toHaveText(/Nothing has been sent yet/);
  await page.getByRole("link", { name: "Fluent Bit" }).click();
  await expect(page.locator("#connect pre").last()).toContainText(`port: ${server.port}`);

  await server.post(ndjson([own]), "service=video");
  await page.reload();
  await expect(verdict(page)).toHaveText(/video sent 1 line, and Turnlog found no record/);
  await expectUsable(page);
  await page.getByRole("link", { name: "See why" }).click();
  await expect(page.locator("#lines")).toContainText("usage.out 1500");
  await expect(page.locator("#lines")).toContainText("prompt text of 21 characters");

  await page.getByLabel("Lines from your log").fill(JSON.stringify(own));
  await expect(page.getByRole("status")).toHaveText(/0 accepted, 1 skipped/);
  const rules = [
    ["llm", "", "model", ""],
    ["why", "", "stop_reason", ""],
    ["usage.out", "", "output_tokens", ""],
    ["plan", "trial", "billing", "gratis"],
  ];
  for (const [index, parts] of rules.entries()) {
    await page.getByRole("button", { name: "Add a rule" }).click();
    const inputs = page.getByRole("group", { name: `Rule ${index + 1}` }).locator("input");
    for (const [at, part] of parts.entries()) await inputs.nth(at).fill(part);
  }
  await expect(page.locator("#try").getByRole("alert")).toHaveText(/Rule 4: expected paid, free or refunded/);
  await page.getByRole("group", { name: "Rule 4" }).getByLabel("Set to").fill("free");
  await expect(page.locator("#try dl")).toContainText(/truncated.*billingfree/);
  await page.getByRole("button", { name: "Save mapping" }).click();
  await expect(page.getByText("Saved. It applies to what video sends.")).toBeVisible();
  expect((await server.read("truncation")).total.turns).toBe(0);

  await server.send([own], "service=video");
  await page.reload();
  await expect(verdict(page)).toHaveText(/its turns lack text_length and context_window/);
  await expect(page.getByText("Blank replies: starved by reasoning")).toBeVisible();
  await expect(page.getByRole("group", { name: "Rule 3" }).getByLabel("Your field")).toHaveValue("usage.out");
  await expectUsable(page);
  await page.getByRole("link", { name: /Accepted in its last day/ }).click();
  await expect(page.getByRole("cell", { name: "gpt-4o" })).toBeVisible();
});

test("a half-read log is mapped by confirming what is proposed", async ({ page, server }) => {
  const spent = JSON.stringify({ tokensIn: 10, tokensOut: 500, cacheReads: 8000, cost: 0.04 });
  const line = {
    ts: Date.now() - 60_000,
    model: "gpt-4o",
    stop_reason: "stop",
    spent,
    prompt: "write my secret diary",
  };
  await server.send([line], "service=coder");
  await signIn(page, server, "/sources");
  await expect(verdict(page)).toHaveText(/coder sends token counts that are not read/);
  await page.getByRole("link", { name: "See why" }).click();
  await expect(verdict(page)).toContainText("spent.tokensIn and spent.tokensOut");

  await page.getByLabel("Lines from your log").fill(JSON.stringify(line));
  const proposed = page.getByRole("region", { name: "Proposed rules" });
  await expect(proposed.getByRole("listitem")).toHaveText([
    /spent.tokensIn 10.*input_tokens.*The cache is added/,
    /spent.tokensOut 500.*output_tokens/,
    /spent.cacheReads 8000.*cache_read_tokens/,
    /spent.cost 0.04.*cost_usd/,
  ]);
  await expectUsable(page);
  await proposed.getByRole("button", { name: "Use these rules" }).click();
  await expect(page.getByRole("checkbox", { name: "Leaves the cache out" })).toBeChecked();
  await expect(page.getByRole("button", { name: "Save mapping" })).toBeFocused();
  await expect(page.locator("#try dl")).toContainText("input_tokens8010");
  await page.getByRole("button", { name: "Remove rule 4" }).click();
  await expect(page.locator("#try dl")).not.toContainText("cost_usd");
  await expect(proposed).toBeHidden();
  await expectUsable(page);
  await page.getByRole("button", { name: "Save mapping" }).click();
  await expect(page.getByText("Saved. It applies to what coder sends.")).toBeVisible();
  await expect(verdict(page)).not.toContainText("not read");

  await server.send([line], "service=coder");
  expect((await server.read("turns")).turns).toMatchObject([{ input_tokens: 8010, output_tokens: 500 }]);
});
