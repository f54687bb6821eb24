import type { TestServer } from "@/tests/support/server";
import type { History } from "./history";

/** What a suite is handed. Each file in `suites/` exports one function, `run(bench)`. */
export interface Bench {
  /** Shared by all suites and kept by `--data`, so send it no turns. */
  history(): Promise<History>;
  /** A server with no records, which is removed when the suite ends. */
  emptyServer(): Promise<TestServer>;
}
