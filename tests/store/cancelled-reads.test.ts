import { expect, test } from "vitest";
import { clientLeft, inLane, isClientLeft } from "@/lib/store/lanes";
import { confirmReachable } from "@/lib/store/reachable";
import { sql } from "@/lib/store/sql";
import { openTestApp } from "../support/app";

const { engine } = (await openTestApp()).store;
const ENDLESS = sql`SELECT sum(sleepEachRow(0.05)) FROM system.numbers SETTINGS max_block_size = 1`;
const RUNNING = sql`SELECT count() AS n FROM system.processes WHERE match(query, 'sleep[E]achRow')`;
const running = async () => (await inLane("ingest", () => engine.query(RUNNING))).data[0].n;

test("on any engine, more reads than it has sessions hold up no other lane, and end when their client leaves", async () => {
  const client = new AbortController();
  const reads = Array.from({ length: 30 }, () =>
    inLane("requests", () => engine.query(ENDLESS), client.signal).catch(isClientLeft),
  );
  await expect.poll(running, { timeout: 60_000 }).toBe(engine.cluster ? 12 : 4);
  await confirmReachable(engine);
  client.abort(clientLeft());
  expect(await Promise.all(reads)).toEqual(Array(30).fill(true));
  await expect.poll(running, { timeout: 60_000 }).toBe(0);
});
