import { defineConfig } from "@playwright/test";
import { CHROMIUM } from "./tests/support/chromium";

export default defineConfig({
  testDir: "tests/browser",
  workers: 1,
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 15_000 },
  outputDir: "test-results/browser",
  reporter: [["list"], ["json", { outputFile: "test-results/playwright.json" }]],
  use: { launchOptions: { executablePath: CHROMIUM }, viewport: { width: 1360, height: 900 } },
});
