import { defineConfig } from "vitest/config";

export default defineConfig({
  resolve: { alias: { "@": import.meta.dirname } },
  test: {
    include: ["tests/**/*.test.ts"],
    // A process can hold only one embedded engine, so each file gets its own.
    pool: "forks",
    maxWorkers: 2,
    env: { UV_THREADPOOL_SIZE: "16" },
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
