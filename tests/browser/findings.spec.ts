import type { Page } from "@playwright/test";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const card = (page: Page, title: string) =>
  page.locator("section").filter({ has: page.getByRole("heading", { name: title, exact: true }) });
const openProblem = (page: Page, name: RegExp) =>
  card(page, "What is wrong").getByRole("link", { name }).first().click();
const explanation = (page: Page) => card(page, "What is different about the bad turns?");

test("incident A: one click to the cap and the language, two to the refund list", async ({ page, demo }) => {
  await signIn(page, demo);
  await expect(verdict(page)).toContainText("critical problems on video and hermes");
  await expectUsable(page);
  await openProblem(page, /reasoning used up the cap of 1,500/);
  await expect(card(page, "What to do")).toContainText("Reasoning and the reply share one cap");
  await expect(explanation(page)).toContainText("tag.lang=zh sets them apart most");
  await expect(card(page, "When, and after what")).toContainText("Launch in Chinese");
  await expect(card(page, "Share of turns starved").locator(".recharts-bar-rectangle").last()).toBeAttached();
  await expect(card(page, "The same problem")).toContainText(/\d+ users paid for \d+ broken replies/);
  await expectUsable(page);
  await page.getByRole("link", { name: "Refund list" }).click();
  await expect(page.getByRole("region", { name: "Turns" })).toContainText("truncated");
});

test("incident B: one click to the fallback window, two to its startup record", async ({ page, demo }) => {
  await signIn(page, demo);
  await openProblem(page, /declares a window of 1,000,000 tokens but runs on 200,000, on 4 of 4/);
  await expect(card(page, "What to do")).toContainText("200,000 is a common fallback");
  await expect(card(page, "When, and after what")).toContainText("0.7.0 followed 0.6.2");
  await page.getByRole("link", { name: "Windows and caps" }).click();
  await expect(card(page, "ainovel / writer")).toContainText("context_window=1000000");
});

test("incident C: one click to the overhead, two to a session's growth", async ({ page, demo }) => {
  await signIn(page, demo);
  await openProblem(page, /Fixed overhead on opencode\/build rose from 11\.8 KB to 29\.9 KB/);
  await expect(verdict(page)).toContainText("as tools went from 6 to 12");
  await page.getByRole("link", { name: "The worst session" }).click();
  await expect(verdict(page)).toContainText("its requests grew from");
});

test("incident D: the overview names the route that drops the cap", async ({ page, demo }) => {
  await signIn(page, demo);
  await openProblem(page, /hermes\/gateway sends no cap, though 16,384 tokens are declared and cli sends that/);
  await expect(card(page, "What to do")).toContainText("Make gateway pass max_tokens on as cli does");
  await expect(card(page, "The cap, and where replies were cut")).toContainText("4,096 tokens");
  await expect(explanation(page)).toContainText("route=gateway sets them apart most");
  await expectUsable(page);
});

test("acknowledge, mute, unmute and change a threshold", async ({ page, server }) => {
  const stop_reason = (index: number) => (index % 10 ? "stop" : "length");
  await server.send(
    Array.from({ length: 200 }, (_, index) => ({
      ts: Date.now() - index * 1000,
      model: "gpt-4o",
      input_tokens: 9,
      stop_reason: stop_reason(index),
    })),
  );
  await signIn(page, server, "/findings");
  await page.getByRole("link", { name: /^10% of replies/ }).click();
  await page.getByRole("button", { name: "Acknowledge" }).click();
  await expect(verdict(page)).toContainText("Acknowledged");
  await page.getByRole("button", { name: "Mute" }).click();
  await page.getByLabel("Reason").fill("Summaries may be cut");
  await page.getByLabel("For how long").selectOption("For good");
  await page.getByRole("button", { name: "Mute it" }).click();
  await expect(card(page, "When, and after what")).toContainText(/For good by .*: Summaries may be cut/);

  await page.getByRole("link", { name: "Change the threshold" }).click();
  await card(page, "Truncation").getByLabel("Share of replies cut").fill("25");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByText("Changed from 0.5%")).toBeVisible();
  await expectUsable(page);

  await page.goto(`${server.url}/findings`);
  await expect(verdict(page)).toContainText("Nothing needs attention in 200 turns");
  await expectUsable(page);
  await page.getByRole("button", { name: "Unmute" }).click();
  await expect(page.getByRole("region", { name: "Other mutes" })).toBeHidden();
});
