import { startCommand } from "../support/command";
import { ADMIN_KEY } from "../support/server";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const REASON = "duration, time to first token and cost";

test("the page and the gate reject the demo's canary, for the one route that it slowed", async ({ page, demo }) => {
  await signIn(page, demo, "/compare");
  await expect(verdict(page)).toContainText(`Version 5.2.0 on notes is worse than version 5.1.0 in ${REASON}.`);
  await expect(page.getByRole("region", { name: "Routes" }).locator("tbody tr")).toHaveText([
    new RegExp(`notes / summary.*worse ${REASON}`),
    /notes \/ digest.*No clear change/,
  ]);
  await expectUsable(page);
  await page.getByRole("button", { name: "Swap" }).click();
  await expect(verdict(page)).toContainText("Version 5.1.0 on notes is better than version 5.2.0");

  const words = "check --service notes --version 5.2.0 --baseline 5.1.0 --since 1d".split(" ");
  const gate = startCommand(demo.url, words, { TURNLOG_KEY: ADMIN_KEY });
  expect(await gate.exited).toBe(2);
  expect(gate.output).toContain(`FAILED: worse than 5.1.0 in ${REASON} for`);
});

test("a marker and a finding lead to their two sides", async ({ page, demo }) => {
  await signIn(page, demo, "/truncation?service=hermes");
  await page.getByRole("link", { name: "Open the chat gateway" }).first().click();
  await expect(page.getByRole("region", { name: "Routes" })).toContainText(/hermes \/ gateway.*on one side only/);
  await expect(page.getByLabel("Compare by")).toHaveValue("period");

  const { findings } = await demo.read("findings", { service: "ainovel" });
  await page.goto(`${demo.url}/findings/${findings.find(({ kind }) => kind === "window_mismatch").id}`);
  await page.getByRole("link", { name: "Compare 0.7.0 with 0.6.2" }).click();
  await expect(verdict(page)).toContainText(/is worse than version 0\.6\.2 in .*context window/);
});
