import { joinAs, PASSWORD } from "../support/people";
import { expect, signIn, test } from "./fixtures";

const refusal = (page) => page.locator("p[role=alert]");

test("a secret says whose it is, and goes with a later refusal or its withdrawal", async ({ page, server }) => {
  await signIn(page, server, "/settings/keys");
  const create = async (name, role, service) => {
    await page.getByLabel("Name").fill(name);
    await page.getByLabel("Role").selectOption(role);
    await page.getByLabel("Only for the service").fill(service);
    await page.getByRole("button", { name: "Create key" }).click();
  };
  await create(" shipper ", "ingest", "chat ");
  await expect(page.getByRole("status")).toContainText("shipper: Copy the key now.");
  expect((await server.read("keys")).keys).toMatchObject([{ name: "shipper", service: "chat" }]);

  await create("boss", "admin", "chat");
  await expect(refusal(page)).toHaveText("Only for the service: an admin key cannot be tied to one");
  await expect(page.getByText("Copy the key now")).toBeHidden();
  await expect(page.getByLabel("Name")).toHaveValue("boss");

  await joinAs(server, "viewer");
  await page.getByRole("link", { name: "People" }).click();
  await page.getByLabel("Email", { exact: true }).fill("viewer@example.com");
  await page.locator("form", { hasText: "Make a link" }).getByLabel("Role").selectOption("admin");
  await page.getByRole("button", { name: "Make a link" }).click();
  await expect(page.getByRole("region", { name: "Open invitations" }).getByRole("cell").nth(1)).toHaveText("viewer");
  await expect(page.getByRole("status")).toContainText("viewer@example.com: Send them this link.");

  await page.setViewportSize({ width: 375, height: 700 });
  for (const name of ["Remove", "Withdraw"]) {
    const box = await page.getByRole("button", { name }).boundingBox();
    expect(box.x + box.width).toBeLessThanOrEqual(375);
  }
  await page.getByRole("button", { name: "Withdraw" }).click();
  await expect(page.getByText("Send them this link")).toBeHidden();
});

test("a refusal keeps what was typed, and replaces the last result", async ({ page, server }) => {
  await joinAs(server, "viewer");
  await page.goto(`${server.url}/settings`);
  await page.getByLabel("Email").fill("viewer@example.com");
  await page.getByLabel("Password").fill("not the password");
  await page.keyboard.press("Enter");
  await expect(refusal(page)).toBeVisible();
  await expect(page.getByLabel("Email")).toHaveValue("viewer@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");

  const change = async () => {
    await page.getByLabel("Current password").fill(PASSWORD);
    await page.getByLabel("New password").fill("another long password");
    await page.getByRole("button", { name: "Change password" }).click();
  };
  await change();
  await expect(page.getByText("Your password is changed.")).toBeVisible();
  await change();
  await expect(refusal(page)).toContainText("Current password");
  await expect(page.getByText("Your password is changed.")).toBeHidden();

  await page.context().clearCookies();
  await change();
  await expect(refusal(page)).toContainText("You have been signed out.");
});

test("an edit never replaces a newer one unseen", async ({ page, server }) => {
  const { id } = await server.write("POST", "incidents", { title: "Cuts", from: "now-2h", summary: "first" });
  await signIn(page, server, `/incidents/${id}/edit`);
  await page.getByLabel("What happened").fill("mine");
  await server.write("PATCH", `incidents/${id}`, { summary: "a colleague's" });
  await page.getByRole("button", { name: "Save" }).click();
  await expect(refusal(page)).toContainText("someone else has changed this");
  await expect(page.getByRole("paragraph").filter({ hasText: "a colleague's" })).toBeVisible();
  expect((await server.read(`incidents/${id}`)).summary).toBe("a colleague's");
  await page.getByRole("button", { name: "Let my version replace it" }).click();
  await page.getByRole("button", { name: "Save" }).click();
  await expect.poll(async () => (await server.read(`incidents/${id}`)).summary).toBe("mine");

  const rules = [{ from: "why", to: "stop_reason" }];
  await server.write("PUT", "mappings", { service: "chat", rules });
  await page.goto(`${server.url}/sources`);
  await expect(page.getByRole("link", { name: "chat", exact: true })).toBeVisible();
  await page.getByRole("button", { name: "Add a rule" }).click();
  await page.getByLabel("Your field").fill("llm");
  await expect(page.getByText("Rule 1 needs both")).toBeVisible();
  await expect(page.getByRole("button", { name: "Save mapping" })).toBeDisabled();
  await page.getByLabel("Turnlog’s field").fill("model");
  await page.getByLabel("Service", { exact: true }).fill("chat");
  await expect(page.getByText("chat already has 1 saved rule")).toBeVisible();
  await page.getByRole("button", { name: "Keep mine" }).click();
  await page.getByRole("button", { name: "Save mapping" }).click();
  await expect(page.getByText("Saved. It applies to what chat sends.")).toBeVisible();
  await expect(page.locator("#connect")).toContainText('service: "chat"');
  expect((await server.read("changes")).changes[0].what).toContain(JSON.stringify(rules));
});

test("restoring the defaults also clears what was typed", async ({ page, server }) => {
  await server.write("PATCH", "thresholds", { looping_cap: 31_000 });
  await signIn(page, server, "/settings/thresholds");
  const rate = page.locator("input[name=truncation_rate]");
  const usual = await rate.inputValue();
  await rate.fill("42");
  page.once("dialog", (dialog) => dialog.accept());
  await page.getByRole("button", { name: "Restore the defaults" }).click();
  await expect(page.getByText("Saved.")).toBeVisible();
  await expect(rate).toHaveValue(usual);
});
