import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { connect } from "@/lib/store/servers/connection";
import { sql } from "@/lib/store/sql";
import { MINUTE } from "@/lib/time/units";
import { listenLocally } from "../support/loopback";

test("a statement that a ClickHouse server never finishes ends, though the server answers pings", async () => {
  let statements = 0;
  const server = await listenLocally(
    createServer((request, response) => {
      if (request.url === "/ping") return response.end("Ok.");
      statements++;
      // One gets the start of an answer, and the other nothing.
      if (request.url.includes("default_format")) response.write("{");
    }),
  );
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => {
    vi.useRealTimers();
    server.close();
  });
  const engine = connect(new URL(server.url), "turnlog");
  const ends = Promise.allSettled([engine.query(sql`SELECT 1`), engine.insert("turns", Uint8Array.of(0))]);
  await vi.waitFor(() => expect(statements).toBe(2), { timeout: MINUTE });
  await fetch(`${server.url}/ping`);
  vi.advanceTimersByTime(3 * MINUTE);
  expect(await ends).toMatchObject([{ reason: { status: 503 } }, { reason: { status: 503 } }]);
});
