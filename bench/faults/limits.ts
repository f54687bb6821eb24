import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { INGEST_KEY, TestServer } from "@/tests/support/server";
import { report } from "../report";
import { Ledger, reportFaults } from "./ledger";
import { LIMIT_CASES, type LimitCase } from "./limit-cases";

const CAP_MB = 1000;
const MOST_POSTS_BESIDE = 500;

/** Node takes half of a container's limit for its heap. */
const HEAP = `--max-old-space-size=${CAP_MB / 2}`;

/** Kills the server once its resident memory passes the cap, as a container would. What it returns gives the peak in MB. */
function capMemory(server: TestServer): () => number {
  let peak = 0;
  const look = (): void => {
    try {
      const kibibytes = /VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))?.[1];
      peak = Math.max(peak, (Number(kibibytes ?? 0) * 1024) / 1e6);
    } catch {
      // It has ended.
    }
    if (peak <= CAP_MB) return;
    clearInterval(looking);
    void server.stop("SIGKILL");
  };
  const looking = setInterval(look, 20);
  return () => {
    clearInterval(looking);
    look();
    return peak;
  };
}

/** What is wrong with the answers to one case, while an ordinary shipper goes on beside it. */
async function tryCase(server: TestServer, ledger: Ledger, limit: LimitCase): Promise<string[]> {
  const { path = "/api/v1/turns", headers, atOnce = 1, expected } = limit;
  const body = new Uint8Array(limit.gzip ? gzipSync(limit.body(), { level: 1 }) : limit.body());
  let answered = false;
  const answers = Promise.all(
    Array.from({ length: atOnce }, async () => {
      const response = await server
        .request(path, { method: "POST", key: INGEST_KEY, body, headers })
        .catch(() => undefined);
      await response?.arrayBuffer();
      return response?.status ?? 0;
    }),
  ).finally(() => {
    answered = true;
  });
  for (let posts = 0; !answered && posts < MOST_POSTS_BESIDE; posts++) await Promise.all([ledger.post(), sleep(100)]);
  const statuses = [...new Set(await answers)];
  return statuses
    .filter((status) => !expected.includes(status))
    .map((status) => (status ? `answered ${status}` : "no answer"));
}

/** Each case meets a fresh process, so its peak is its own. */
export async function pressEachLimit(): Promise<void> {
  const server = await TestServer.start({ env: { NODE_OPTIONS: HEAP } });
  try {
    const ledger = new Ledger(server, 100);
    let failed = 0;
    for (const limit of LIMIT_CASES) {
      const peakOf = capMemory(server);
      const wrong = await tryCase(server, ledger, limit);
      const peak = peakOf();
      report(limit.name, peak, "MB", { atMost: CAP_MB }, wrong.join(", "));
      failed += Number(wrong.length > 0 || peak > CAP_MB);
      await server.restart();
    }
    await ledger.settle();
    reportFaults("  Limits that ended the server or got a wrong answer", failed, "");
    await ledger.reportAudit();
  } finally {
    await server.close();
  }
}
