import { traffic } from "../alerts/traffic";
import { startReceiver } from "../support/receiver";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

test("an admin adds a channel, tests it, sees an alert arrive and removes it", async ({ page, server }) => {
  const hook = await startReceiver({ status: 404 });
  await signIn(page, server, "/alerts");
  await expect(verdict(page)).toContainText("Nobody is told");

  await page.getByLabel("Name").fill("On call");
  await page.getByLabel("URL").fill(`${hook.url}/private-path`);
  await page.getByLabel("Services").fill("vidoe");
  await page.getByLabel("Environments").fill('""');
  await page.getByRole("button", { name: "Add channel" }).click();
  await expect(page.getByRole("status")).toContainText("whsec_");
  await expect(verdict(page)).toContainText("Nothing has been sent to On call yet");
  const channel = page.getByRole("list", { name: "Channels" });
  await expect(channel).toContainText("No turn of the last week has service “vidoe”");

  await channel.getByRole("button", { name: "Send test" }).click();
  await expect(verdict(page)).toContainText("Alerts are not reaching On call");
  await expect(channel).toContainText("HTTP 404");
  await expectUsable(page);

  await channel.getByRole("button", { name: "Edit" }).click();
  await page.getByRole("dialog").getByLabel("Services").fill("video");
  await page.getByRole("button", { name: "Save" }).click();
  await expect(channel).toContainText("Warnings and worse from video in no env");

  await server.send(traffic("video", "cut", 10, 0));
  const alert = page.getByRole("row", { name: /were cut off/ });
  await expect(alert).toContainText("Failed", { timeout: 60_000 });
  hook.usual = {};
  await channel.getByRole("button", { name: "Send test" }).click();
  await expect(verdict(page)).toContainText("1 open alert never reached On call");
  await alert.getByRole("button", { name: "Retry now" }).click();
  await expect(alert).toContainText("Delivered");
  await expect(verdict(page)).toContainText("Alerts are reaching On call");
  await expect(channel).toContainText("1 open alert");
  const { url, finding } = hook.bodies().at(-1);
  await alert.getByRole("link", { name: /were cut off/ }).click();
  await expect(page).toHaveURL(url);
  await expect(verdict(page)).toContainText(finding.title);
  await page.goBack();

  await page.getByRole("link", { name: "Failed", exact: true }).click();
  await expect(alert).toBeHidden();
  await expect(page.getByRole("row", { name: /Turnlog can reach/ })).toBeVisible();
  await page.reload();
  expect(await page.content()).not.toMatch(/whsec_|private-path/);

  page.once("dialog", (dialog) => dialog.accept());
  await channel.getByRole("button", { name: "Remove" }).click();
  await expect(verdict(page)).toContainText("Nobody is told");
  await hook.close();
});

test("each type asks for what it needs, and a reader can look but not change", async ({ page, server }) => {
  const pager = await startReceiver({ status: 202 });
  await signIn(page, server, "/alerts");
  await page.getByRole("button", { name: "PagerDuty" }).click();
  await page.getByLabel("URL").fill(pager.url);
  await page.getByLabel("Routing key").fill("short");
  await page.getByRole("button", { name: "Add channel" }).click();
  await expect(page.getByRole("main").getByRole("alert")).toContainText("32 characters");
  await page.getByLabel("Routing key").fill("k".repeat(32));
  await page.getByRole("button", { name: "Add channel" }).click();
  await page.getByRole("button", { name: "Send test" }).click();
  await expect(verdict(page)).toContainText("Alerts are reaching PagerDuty");

  const { key } = await server.write("POST", "keys", { name: "reader", role: "read" });
  await page.context().clearCookies();
  await signIn(page, server, "/alerts", key);
  await expect(page.getByRole("list", { name: "Channels" })).toContainText("Working");
  await expect(page.getByRole("main").getByRole("button")).toHaveCount(0);
  await pager.close();
});
