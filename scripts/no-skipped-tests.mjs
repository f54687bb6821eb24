// Fails unless the last `npm test` ran every test that it has.
import { readFileSync } from "node:fs";

const [unit, browser] = ["vitest", "playwright"].map((name) =>
  JSON.parse(readFileSync(`test-results/${name}.json`, "utf8")),
);
const skipped = unit.numTotalTests - unit.numPassedTests + browser.stats.skipped;

console.log(`${unit.numPassedTests} tests and ${browser.stats.expected} browser tests passed; ${skipped} skipped.`);
process.exitCode = skipped === 0 && unit.numPassedTests > 0 && browser.stats.expected > 0 ? 0 : 1;
