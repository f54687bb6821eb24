import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const TESTS = readdirSync(join(import.meta.dirname, "tests"), { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".test.ts"))
  .map((file) => join("tests", file));
const STORE_TESTS = TESTS.filter((file) =>
  readFileSync(join(import.meta.dirname, file), "utf8").includes("openTestApp"),
);

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    // A process can hold only one embedded engine, so each file gets its own.
    pool: "forks",
    maxWorkers: 2,
    env: { UV_THREADPOOL_SIZE: "16" },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: "default", include: ["tests/**/*.test.ts"] } },
      {
        extends: true,
        test: {
          name: "cluster",
          include: STORE_TESTS,
          env: { TURNLOG_TEST_SEEDS: process.env.TURNLOG_TEST_SEEDS ?? "1" },
          globalSetup: "tests/support/shared-stores.ts",
        },
      },
    ],
  },
});
