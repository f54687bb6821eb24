import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const TESTS = readdirSync(join(import.meta.dirname, "tests"), { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith(".test.ts"))
  .map((file) => join("tests", file));
const read = (file: string): string => readFileSync(join(import.meta.dirname, file), "utf8");
const STORE_TESTS = TESTS.filter((file) => read(file).includes("openTestApp"));
const SLOW =
  /TestServer|startStores|startCommand|ClickHouseNode|PostgresServer|execFile|RollupBuilder|catchUp|\/(rig|world)"/;

const QUICK = { name: "quick", include: TESTS.filter((file) => !SLOW.test(read(file))) };

export default defineConfig(({ mode }) => ({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    // A process can hold only one embedded engine, so each file gets its own.
    pool: "forks",
    maxWorkers: 2,
    env: { UV_THREADPOOL_SIZE: "16" },
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects:
      mode === "quick"
        ? [{ extends: true, test: QUICK }]
        : [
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
}));
