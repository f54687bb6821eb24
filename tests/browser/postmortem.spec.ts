import { readFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { traffic } from "../alerts/traffic";
import { rowsOfCsv } from "../incidents/rig";
import { startReceiver } from "../support/receiver";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

async function exported(page: Page, name: string): Promise<string> {
  await page.getByRole("button", { name: "Export" }).click();
  const [file] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name }).click()]);
  await page.keyboard.press("Escape");
  const path = test.info().outputPath(file.suggestedFilename());
  await file.saveAs(path);
  return path;
}

test("from an alert's link to a frozen, exported and shared postmortem", async ({ page, server, browser }) => {
  test.slow();
  const hook = await startReceiver();
  await server.write("POST", "channels", { type: "webhook", url: hook.url, name: "On call" });
  const paid = (turn, index) => ({ ...turn, billing: "paid", charged: 3, user: `customer-${index}` });
  await server.send(traffic("video", "cut", 14, 6).map(paid));
  await expect.poll(() => hook.received.length, { timeout: 60_000 }).toBe(1);
  const { pathname, search } = new URL(hook.bodies()[0].url);
  await hook.close();

  await signIn(page, server, pathname + search);
  await page.getByRole("button", { name: "Acknowledge", exact: true }).click();
  await expect(page.getByRole("button", { name: "Unacknowledge" })).toBeVisible();
  await page.getByRole("link", { name: "Open an incident" }).last().click();
  await expect(verdict(page)).toContainText("of which 80 broke");
  await expect(page.getByLabel("Title")).toHaveValue(/video/);
  await page.getByLabel("Title").fill("Rewrites cut <at> 1,500");
  await page.getByLabel("still going on").check();
  await expectUsable(page);
  await page.getByRole("button", { name: "Open the incident" }).click();

  await expect(verdict(page)).toContainText("came back cut off or empty, affecting 80 users");
  await expect(page.locator("#timeline")).toContainText(/First broken turn.*AlertSent to On call.*Acknowledged/);
  await page.getByLabel("Note", { exact: true }).fill("customer-4 wrote in");
  await page.getByRole("button", { name: "Add note" }).click();
  await expect(page.locator("#timeline")).toContainText("customer-4 wrote in");

  await server.send([{ type: "marker", service: "video", ts: Date.now() - 5.5 * 60_000, title: "Cap raised" }]);
  await page.reload();
  await page.getByRole("button", { name: /Fixed at .*Cap raised/ }).click();
  await expect(page.locator("#fix")).toContainText("Too few turns to tell");
  await server.send(traffic("video", "healthy", 5, 0).map(paid));
  await page.reload();
  await expect(page.locator("#fix")).toContainText("The fix worked");
  await expectUsable(page);

  await page.getByRole("button", { name: "Freeze" }).click();
  await expect(page.getByText(/Revision 1, frozen/)).toBeVisible();
  const sentence = await verdict(page).locator("p").innerText();
  expect(await readFile(await exported(page, "Markdown"), "utf8")).toContain(`**${sentence}**`);
  const refunds = rowsOfCsv(await readFile(await exported(page, "Refund list"), "utf8"));
  expect([refunds.length, refunds[0]]).toMatchObject([80, { user: "customer-4", charged: "3" }]);

  const stranger = await (await browser.newContext()).newPage();
  const fetched: string[] = [];
  stranger.on("request", (request) => fetched.push(request.url()));
  const file = pathToFileURL(await exported(page, "HTML")).href;
  await stranger.goto(file);
  await expect(stranger.getByRole("heading", { level: 1 })).toHaveText("Rewrites cut <at> 1,500");
  await expect(stranger.getByText(sentence)).toBeVisible();
  await expect(stranger.getByRole("img")).toHaveCount(2);
  expect(fetched).toEqual([file]);

  const previewed = page.waitForEvent("popup");
  await page.getByRole("link", { name: "Preview the shared page" }).click();
  const preview = await (await previewed).locator("main").innerHTML();
  await (await previewed).close();
  await page.getByRole("button", { name: "Make a link" }).click();
  await stranger.goto(await page.locator("#share pre").innerText());
  expect(await stranger.locator("main").innerHTML()).toBe(preview);
  await expect(stranger.getByText("[user] wrote in")).toBeVisible();
  expect(await stranger.content()).not.toContain("customer-");
  await expectUsable(stranger);
  await expectUsable(page);
  await page.getByRole("button", { name: "Revoke" }).click();
  await expect(page.locator("#share pre")).toBeHidden();
  await stranger.reload();
  await expect(stranger.getByRole("heading")).toHaveText("This link no longer works");
  await stranger.context().close();
});

test("an incident is edited, frozen again and deleted, and a reader can only look", async ({ page, server }) => {
  await server.send([...traffic("video", "cut", 50, 40), ...traffic("chat", "cut", 50, 40)]);
  const { id } = await server.write("POST", "incidents", {
    title: "First",
    from: "now-1h",
    to: "now",
    filters: { service: "video" },
  });
  await server.write("POST", `incidents/${id}/freeze`);

  const { key } = await server.write("POST", "keys", { name: "Reader", role: "read" });
  await signIn(page, server, `/incidents/${id}?revision=draft`, key);
  await expect(page.getByRole("main").getByRole("button")).toHaveText(["Export"]);
  await page.context().clearCookies();

  await signIn(page, server, `/incidents/${id}/edit`);
  await page.getByLabel("Title").fill("Second");
  await page.getByRole("link", { name: "Remove the service filter" }).click();
  await expect(verdict(page)).toContainText("of which 160 broke");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Second");
  await page.getByRole("link", { name: "Revision 1" }).click();
  await expect(verdict(page)).toContainText("80 of 400 replies");
  await expect(page.getByText("The draft has edits that are not in it")).toBeVisible();
  await page.getByRole("link", { name: "Draft" }).click();
  await page.getByRole("button", { name: "Freeze as revision 2" }).click();
  await expect(page.getByText(/Revision 2, frozen/)).toBeVisible();
  await expect(verdict(page)).toContainText("160 of 800 replies");

  await page.goto(`${server.url}/incidents/${id}/edit`);
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Delete the incident" }).click();
  await expect(verdict(page)).toContainText("No incident has been opened");
});

test("the demo holds a frozen postmortem of the shared cap", async ({ page, demo }) => {
  await signIn(page, demo, "/incidents");
  await expectUsable(page);
  await page.getByRole("link", { name: /cap shared with reasoning/ }).click();
  await expect(page.getByText(/Revision 1, frozen/)).toBeVisible();
  await expect(page.locator("#cause")).toContainText(/tag\.lang = zh.*Under a cap of 1,500 tokens/);
  await expect(page.locator("#fix")).toContainText(/The fix worked.*The cost per free turn rose/);
});
