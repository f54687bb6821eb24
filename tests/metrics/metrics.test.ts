import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { MOST_GROUPS } from "@/lib/metrics/audits";
import { traffic } from "../alerts/traffic";
import { INGEST_KEY, ROOT, TestServer } from "../support/server";

const server = await TestServer.start();
afterAll(() => server.close());

function promtool(what: string[], input: string) {
  const { status, stdout, stderr, error } = spawnSync("promtool", ["check", ...what], { input, encoding: "utf8" });
  expect({ status, said: status === 0 ? "" : `${error ?? ""}${stdout}${stderr}` }).toEqual({ status: 0, said: "" });
}

/** Every scrape must satisfy promtool. */
async function scrape(query = "") {
  const response = await server.request(`/metrics${query}`);
  expect(response.headers.get("content-type")).toMatch(/^text\/plain; version=0.0.4/);
  const text = await response.text();
  promtool(["metrics"], text);
  const lines = text.split("\n").filter((line) => line.startsWith("turnlog_"));
  const series = lines.map((line) => line.slice(0, line.lastIndexOf(" ")));
  expect(new Set(series).size).toBe(series.length);
  const values = (name: string, ...labels: string[]) =>
    lines
      .filter((line) => line.split(/[{ ]/)[0] === `turnlog_${name}` && labels.every((label) => line.includes(label)))
      .map((line) => Number(line.split(" ").at(-1)));
  const sum = (name: string, ...labels: string[]) => values(name, ...labels).reduce((a, b) => a + b, 0);
  return { text, lines, values, sum };
}

test("with no data there is health, and no rate", async () => {
  const { values, text } = await scrape();
  expect(values("truncation_ratio")).toEqual([]);
  expect(values("ingest_records_total")).toEqual([0, 0, 0]);
  expect(values("disk_free_bytes")[0]).toBeGreaterThan(0);
  expect(text).toContain("process_resident_memory_bytes");
});

test("it needs a key that may read, and names a bad parameter", async () => {
  expect((await server.request("/metrics", { key: null })).status).toBe(401);
  expect((await server.request("/metrics", { key: INGEST_KEY })).status).toBe(403);
  for (const range of ["soon", "30s", "2d"]) {
    expect((await (await server.request(`/metrics?range=${range}`)).json()).error.message).toMatch(/^range: expected/);
  }
});

test("the audits are the API's figures, with resends once and the unknown left out", async () => {
  const turns = traffic("video", "cut", 10, 0, { billing: "free", context_window: 64_000 });
  const startup = { type: "startup", service: "video", context_window: 128_000, ts: Date.now() - 3_600_000 };
  const odd = {
    service: 'a "b"\\\n视频',
    model: "unpriced-model",
    stop_reason: "odd",
    output_tokens: 5,
    billing: "paid",
  };
  await server.send([...turns, startup, odd, ...traffic("video", "healthy", 50, 40)]);
  await server.send(turns);
  await server.post('{"model": "m", "output_tokens": "many"}\nplain line');
  // A scrape shows the findings that are stored, and this waits for them.
  await server.read("findings");

  const { values, sum } = await scrape();
  const video = 'service="video"';
  const { total } = await server.read("cost", { service: "video", from: "now-15m" });
  expect(sum("turns", video)).toBe(400);
  expect(values("faulty_turns", video, '"truncated"')).toEqual([80]);
  expect(values("truncation_ratio")).toEqual([0.2]);
  expect(values("cost_usd", video, '"free"')).toEqual([total.free.cost_usd]);
  expect(values("cost_per_free_turn_usd")).toEqual([total.cost_per_free_turn_usd]);
  expect(values("cost_usd", "unpriced-model", '"paid"')).toEqual([]);
  expect(sum("unpriced_turns", String.raw`service="a \"b\"\\\n视频"`)).toBe(1);
  expect(values("window_tokens", video)).toEqual([128_000, 64_000]);
  expect(values("window_mismatch")).toEqual([1]);
  expect(values("live_findings", '"truncation"', '"critical"')).toEqual([1]);
  expect(sum("problems", '"critical"', '"open"')).toBeGreaterThan(0);
  expect(values("last_turn_timestamp_seconds", video)).toEqual([(turns.at(-1)?.ts ?? 0) / 1000]);
  expect(values("ingest_records_total")).toEqual([1202, 1, 1]);
  expect(values("ingest_request_duration_seconds_count", "answered")).toEqual([3]);
  expect((await scrape("?range=1h")).sum("turns", video)).toBe(800);
});

test("errors are counted among calls, and refusals among judged turns", async () => {
  const some = (count: number, fields: object) =>
    Array.from({ length: count }, () => ({ id: crypto.randomUUID(), service: "shaky", model: "gpt-4o", ...fields }));
  await server.send([
    ...some(9, { stop_reason: "stop" }),
    ...some(3, { stop_reason: "refusal" }),
    ...some(5, { error: "529 overloaded" }),
    ...some(3, { stop_reason: "cancelled" }),
    ...some(7, { error: "too long", purpose: "probe" }),
  ]);
  const { values } = await scrape();
  const names = ["calls", "failed_calls", "error_ratio", "refused_turns", "refusal_ratio"];
  expect(names.flatMap((name) => values(name, '"shaky"'))).toEqual([20, 5, 0.25, 3, 0.25]);
});

test("latency is in seconds, the API's in milliseconds, and both leave out failures and what is not sent", async () => {
  const call = { service: "timed", model: "gpt-4o", stop_reason: "stop" };
  await server.send([
    ...Array.from({ length: 20 }, (_, index) => ({ ...call, id: `${index}`, duration_ms: 500 * (index + 1) })),
    ...Array.from({ length: 20 }, (_, index) => ({ ...call, id: `e${index}`, duration_ms: 3, error: "529" })),
  ]);
  const near = (exact) => expect.toSatisfy((found) => Math.abs(found / exact - 1) <= 0.02);
  const { values } = await scrape();
  const names = ["duration_p50", "duration_p95", "ttft_p50", "ttft_p95"];
  expect(names.map((name) => values(`${name}_seconds`, '"timed"'))).toEqual([[near(5)], [near(9.5)], [], []]);
  for (const read of ["truncation", "cost"]) {
    const { rows } = await server.read(read, { service: "timed" });
    expect(names.map((name) => rows[0][`${name}_ms`])).toEqual([near(5000), near(9500), null, null]);
  }
});

test("any number of names gives a bounded number of series, whose sums are still exact", async () => {
  const flood = (round: number) =>
    Array.from({ length: 300 }, (_, index) => {
      const name = `${round}-${index}`;
      const reply = { stop_reason: index % 3 ? "stop" : "length", cost_usd: 0.25, context_window: 8000 };
      return { service: `s${name}`, model: `m${name}`, user: `user-${name}`, instance: `pod-${name}`, ...reply };
    });
  await server.send([...flood(1), ...flood(2)]);
  const { lines, values, sum, text } = await scrape();
  const { total } = await server.read("truncation", { from: "now-15m" });
  expect(values("judged_turns")).toHaveLength(MOST_GROUPS + 1);
  expect(lines.length).toBeLessThan(5000);
  expect([sum("turns"), sum("judged_turns")]).toEqual([total.turns, total.judged]);
  expect(sum("faulty_turns", '"truncated"')).toBe(280);
  expect(sum("cost_usd", '"unlabelled"')).toBe(150);
  expect(text).not.toMatch(/user-|pod-/);
});

test("the manual lists every metric, and its example rules are valid", async () => {
  const manual = readFileSync(join(ROOT, "docs/alerts.md"), "utf8");
  const served = [...(await scrape()).text.matchAll(/^# TYPE (turnlog_\w+)/gm)].map(([, name]) => name);
  expect(served.filter((name) => !manual.includes(`\`${name}\``))).toEqual([]);
  const rules = /```yaml\n(groups:.*?)```/s.exec(manual)?.[1] ?? "no rules";
  expect(served).toEqual(expect.arrayContaining([...new Set(rules.match(/(?<!:)turnlog_\w+/g))]));
  const file = join(server.dataDir, "rules.yml");
  writeFileSync(file, rules);
  promtool(["rules", file], "");
});
