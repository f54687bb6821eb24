import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import Provider from "oidc-provider";
import { PASSWORD } from "../support/people";
import { freePort, TestServer } from "../support/server";
import { expect, expectUsable, test, verdict } from "./fixtures";

test("a newcomer goes from the start-up link to a first turn, and invites a colleague", async ({ page, server }) => {
  await page.goto(readFileSync(join(server.dataDir, "sign-in-link.txt"), "utf8"));
  await expectUsable(page);
  await page.getByLabel("Name").fill("On-call lead");
  await page.getByLabel("Email").fill("lead@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.getByRole("button", { name: "Create the account" }).click();

  await expect(verdict(page)).toHaveText("No turn has arrived yet.");
  await page.getByRole("button", { name: "Create an ingest key" }).click();
  await expect(page.locator("pre").last()).toContainText(`turnlog({ url: "${server.url}", key: "tl_`);
  await expectUsable(page);
  // The key is shown only once, so it must outlast each choice.
  for (const [name, text] of Object.entries({
    "The tap": "TURNLOG_KEY=tl_",
    LiteLLM: '"Bearer tl_',
    OpenTelemetry: "Bearer%20tl_",
    curl: "Authorization: Bearer tl_",
  })) {
    await page.getByRole("link", { name }).click();
    await expect(page.locator("pre").last()).toContainText(text);
  }
  const [, key, body] = /Bearer (\w+)' -d '(.*)'/.exec(await page.locator("pre").innerText());
  await server.request("/api/v1/turns", { key, method: "POST", body });
  await expect(page.getByText("1 of 1 judged turn")).toBeVisible();

  await page.goto(`${server.url}/settings/people`);
  await page.getByLabel("Email", { exact: true }).fill("colleague@example.com");
  await page.getByRole("button", { name: "Make a link" }).click();
  await expect(page.locator("pre")).toContainText("/join?token=");
  await expect(page.getByRole("button", { name: "Withdraw" })).toBeVisible();
  await expectUsable(page);
  for (const tab of ["Keys", "Prices", "Changes", "Account"]) {
    await page.getByRole("link", { name: tab, exact: true }).click();
    await expect(page).toHaveTitle(`${tab} · Turnlog`);
    await expectUsable(page);
  }

  await page.getByRole("button", { name: "Sign out" }).click();
  await page.waitForURL(/sign-in/);
  await page.goto(`${server.url}/cost?service=default`);
  await expectUsable(page);
  await page.getByLabel("Email").fill("lead@example.com");
  await page.getByLabel("Password").fill(PASSWORD);
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(`${server.url}/cost?service=default`);
});

test("single sign-on admits an allowed domain and the invited, and nobody else", async ({ browser }) => {
  const port = await freePort();
  const issuer = `http://127.0.0.1:${port}`;
  const client = { TURNLOG_OIDC_CLIENT_ID: "turnlog", TURNLOG_OIDC_CLIENT_SECRET: "a-secret-for-this-test" };
  const idp = createServer().listen(port, "127.0.0.1");
  await once(idp, "listening");
  const server = await TestServer.start({
    env: { ...client, TURNLOG_OIDC_ISSUER: issuer, TURNLOG_OIDC_DOMAINS: "Example.com" },
  });
  const provider = new Provider(issuer, {
    clients: [
      {
        client_id: "turnlog",
        client_secret: client.TURNLOG_OIDC_CLIENT_SECRET,
        redirect_uris: [`${server.url}/api/auth/callback/oidc`],
      },
    ],
    claims: { email: ["email", "email_verified"], profile: ["name"] },
    findAccount: (_, id) => ({
      accountId: id,
      claims: () => ({ sub: id, email: id, email_verified: !id.startsWith("unverified") }),
    }),
  });
  idp.on("request", provider.callback());

  async function signInAs(email: string) {
    const page = await browser.newPage();
    // The provider's own forms ask for a web font.
    await page.route(
      (url) => url.hostname !== "127.0.0.1",
      (route) => route.abort(),
    );
    await page.goto(`${server.url}/cost?from=now-7d`);
    await page.getByRole("link", { name: "Continue with single sign-on" }).click();
    await page.locator("[name=login]").fill(email);
    await page.locator("[name=password]").fill("any");
    await page.getByRole("button", { name: "Sign-in" }).click();
    await page.getByRole("button", { name: "Continue" }).click();
    await page.waitForURL((url) => url.origin === server.url);
    const outcome = page.url().includes("/sign-in")
      ? await page.locator("main [role=alert]").innerText()
      : page.url().replace(server.url, "");
    await page.close();
    return outcome;
  }

  try {
    await server.write("POST", "invitations", { email: "guest@example.org", role: "responder" });
    expect(await signInAs("staff@example.com")).toBe("/cost?from=now-7d");
    expect(await signInAs("guest@example.org")).toBe("/cost?from=now-7d");
    expect(await signInAs("stranger@example.org")).toContain("Ask an admin for an invitation");
    expect(await signInAs("unverified@example.com")).toContain("has not verified");
    expect((await server.read("people")).people).toMatchObject([
      { email: "guest@example.org", role: "responder", signs_in_with: ["oidc"] },
      { email: "staff@example.com", role: "viewer" },
    ]);
    expect((await server.read("invitations")).invitations).toEqual([]);
  } finally {
    await server.close();
    idp.close();
  }
});
