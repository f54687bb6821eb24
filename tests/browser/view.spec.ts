import { MINUTE } from "../../lib/time/units";
import { expect, expectUsable, signIn, test, verdict } from "./fixtures";

const turns = (count, minutesAgo, fields = {}) =>
  Array.from({ length: count }, (_, index) => ({
    ts: Date.now() - minutesAgo * MINUTE + index,
    service: "chat",
    model: "gpt-4o",
    stop_reason: "stop",
    ...fields,
  }));
const startup = (minutesAgo, context_window, fields = {}) =>
  turns(1, minutesAgo, { type: "startup", stop_reason: undefined, context_window, ...fields });
const go = (page, name) => page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();

test("a refreshing page outlives a server that is away, and says so meanwhile", async ({ page, server }) => {
  await server.send(turns(2, 5));
  await signIn(page, server, "/turns?refresh=1s");
  await page.getByLabel("Id to find").fill("half typed");
  await page.route("**/api/health", (route) => route.abort());
  await expect(page.getByText("Turnlog cannot be reached")).toBeVisible();
  await server.stop();
  await page.unroute("**/api/health");
  await server.restart();
  await server.send(turns(1, 4));
  await expect(verdict(page)).toContainText("3 turns match");
  await expect(page.getByText("Turnlog cannot be reached")).toBeHidden();
  await expect(page.getByLabel("Id to find")).toHaveValue("half typed");
});

test("the range, zone and filters follow the reader, and a pasted link's strays are named", async ({
  page,
  server,
}) => {
  await server.send([...turns(60, 5, { stop_reason: "length" }), ...turns(60, 6)]);
  await signIn(page, server, "/turns?from=now-6h&service=chat&outcome=truncated&only=judged&utm_source=mail");
  await expect(verdict(page)).toContainText("60 turns match");
  await expect(page.getByRole("note")).toContainText("“utm_source”");

  await page.getByRole("button", { name: /last 6 hours/i }).click();
  await page.getByLabel("From").fill("2099-01-01T10:00");
  await page.getByRole("button", { name: "Apply" }).click();
  await expect(page.getByText("The start must be before the end.")).toBeVisible();
  await page.getByLabel("Time zone").selectOption("Asia/Tokyo");
  await expect(page).toHaveURL(/tz=Asia\/Tokyo/);
  await expect(page.getByLabel("From")).toHaveValue("2099-01-01T10:00");
  await page.keyboard.press("Escape");

  await go(page, "Settings");
  await expect(page).toHaveURL(`${server.url}/settings`);
  await go(page, "Truncation");
  await expect(page).toHaveURL(`${server.url}/truncation?from=now-6h&service=chat&tz=Asia/Tokyo`);
  const table = page.getByRole("region", { name: "Truncation by group" });
  await expect(table.getByRole("cell")).toContainText(["gpt-4o", "50%", "120", "60", "—", "—"]);
  await page.getByRole("button", { name: "By model" }).click();
  await page.getByRole("button", { name: "route", exact: true }).click();
  await expect(page).toHaveURL(/group_by=model%2Croute/);

  await page.goto(`${server.url}/cost`);
  await expect(page).toHaveURL(`${server.url}/cost?tz=Asia/Tokyo`);
  await page.goto(`${server.url}/turns?to=2200-01-01`);
  await expect(verdict(page)).toContainText("No turn was logged since");
  await page.goto(`${server.url}/turns?id=mistyped`);
  await expect(verdict(page)).toContainText("No turn has the id “mistyped”");
  await expect(page.getByLabel("Id to find")).toBeVisible();
});

test("Windows names every wrong window, and is not green while a declared route is unobserved", async ({
  page,
  server,
}) => {
  await server.send([
    ...startup(60, 1_000_000),
    ...turns(10, 50, { context_window: 200_000 }),
    ...turns(3, 40, { context_window: 128_000 }),
    ...startup(60, 1_000_000, { service: "lowered" }),
    ...turns(3, 50, { service: "lowered", context_window: 200_000 }),
    ...startup(30, 200_000, { service: "lowered" }),
    ...turns(3, 20, { service: "lowered", context_window: 200_000 }),
    ...startup(60, 8000, { service: "silent" }),
    ...turns(1, 20, { service: "silent" }),
    ...startup(60, 8000, { service: "fine" }),
    ...turns(2, 20, { service: "fine", context_window: 8000 }),
  ]);
  await signIn(page, server, "/windows");
  await expect(page.getByText("but runs with 128,000. It has also run with 200,000.")).toBeVisible();
  await expect(
    page.getByText(/It declared 1,000,000 but ran with 200,000 until .*, and now declares 200,000/),
  ).toBeVisible();
  await expect(page.getByRole("figure", { name: "Windows over time" }).first()).toContainText(/1M.*200K.*128K/);
  await expectUsable(page);

  const names = page.getByRole("region", { name: "Other windows" }).locator("tbody a");
  await expect(names).toHaveText(["silent", "fine"]);
  await page.getByRole("columnheader", { name: "Turns" }).getByRole("link").click();
  await expect(names).toHaveText(["fine", "silent"]);
  await page.getByLabel("Search places").fill("SIL");
  await page.keyboard.press("Enter");
  await expect(names).toHaveText(["silent"]);

  await page.getByRole("link", { name: "13", exact: true }).last().click();
  await expect(verdict(page)).toContainText("13 turns match");
  await page.goto(`${server.url}/windows?service=silent&service=fine`);
  await expect(verdict(page)).toContainText("silent declares a window, but its turns do not say which they used.");
});

test("the overview does not compare with a period that has almost no turns", async ({ page, server }) => {
  await server.send([
    ...turns(1, 25 * 60, { billing: "free", cost_usd: 0.01 }),
    ...turns(100, 5, { billing: "free", cost_usd: 1 }),
  ]);
  await signIn(page, server);
  await expect(page.locator("section", { hasText: "Cost of free turns" })).toContainText("Only 1 turn to compare with");
});
