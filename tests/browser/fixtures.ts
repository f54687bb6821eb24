import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";
import { ADMIN_KEY, TestServer } from "../support/server";

export { expect };

export async function signIn(page: Page, server: TestServer, path = "/", key = ADMIN_KEY) {
  await page.goto(server.url + path);
  if (await page.getByText("Use a key instead").isVisible()) await page.getByText("Use a key instead").click();
  await page.getByLabel("Key").fill(key);
  await page.keyboard.press("Enter");
  await page.waitForURL((url) => url.pathname !== "/sign-in");
}

export const verdict = (page: Page) => page.locator("[data-verdict]").first();

/** No axe violation in either colour scheme, and nothing wider than a phone. */
export async function expectUsable(page: Page) {
  const size = page.viewportSize() ?? { width: 1360, height: 900 };
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    const axe = new AxeBuilder({ page });
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0]?.html}`)).toEqual([]);
  }
  await page.setViewportSize({ width: 375, height: 700 });
  await expect.poll(() => page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);
  await page.setViewportSize(size);
}

function serverFixture(command: "serve" | "demo") {
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  return async ({}, use: (server: TestServer) => Promise<void>) => {
    const server = await TestServer.start({ command });
    await use(server);
    await server.close();
  };
}

/** `demo` is shared by all tests, so leave it as you found it. `server` starts empty. */
export const test = base.extend<{ server: TestServer }, { demo: TestServer }>({
  demo: [serverFixture("demo"), { scope: "worker", timeout: 120_000 }],
  server: serverFixture("serve"),
  page: async ({ page }, use) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    await use(page);
    expect(errors).toEqual([]);
  },
});
