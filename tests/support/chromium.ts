import { execSync } from "node:child_process";

/** The machine's own browser, so that nothing is downloaded. */
export const CHROMIUM =
  process.env.CHROMIUM ??
  execSync("command -v chromium || command -v chromium-browser || command -v google-chrome", {
    encoding: "utf8",
  }).trim();
