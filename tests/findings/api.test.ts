import { afterAll, beforeAll, expect, test } from "vitest";
import { Random } from "@/lib/demo/random";
import { DAY, iso } from "@/lib/time/units";
import { ndjson, TestServer } from "../support/server";
import { CUT, STARVED, times, turns } from "./traffic";
import { SPAN } from "./world";

const HOSTILE = `it's <b>"bold"</b> \\ 视频`;
const LONG_AGO = { from: SPAN.from - 90 * DAY, to: SPAN.to - 90 * DAY };

let server: TestServer;
const status = async (method: string, path: string, body?: unknown, key?: string) =>
  (
    await server.request(`/api/v1/${path}`, {
      method,
      key,
      body: body === undefined ? undefined : JSON.stringify(body),
    })
  ).status;
const findings = async (query = {}) => (await server.read("findings", { service: HOSTILE, ...query })).findings;

beforeAll(async () => {
  server = await TestServer.start();
  expect(await server.read("findings")).toEqual({ findings: [], problems: [], total_findings: 0 });
  const random = new Random(1);
  const failing = (span, fields) => turns(random, span, 300, () => random.chance(0.1) && fields);
  await server.send([...failing(SPAN, STARVED), ...failing(LONG_AGO, CUT)], { service: HOSTILE, billing: "paid" });
});
afterAll(() => server.close());

test("a finding's scope selects its turns", async () => {
  const { findings, problems } = await server.read("findings");
  expect(problems).toMatchObject([
    { id: findings[0].id, severity: "critical", findings: findings.map(({ id }) => id) },
  ]);
  expect(findings).toHaveLength(3);
  for (const { scope, turns, title } of findings) {
    const query = Object.entries<string[]>(scope).flatMap(([name, values]) => values.map((value) => [name, value]));
    expect((await server.read("truncation", query)).total.turns).toBe(turns);
    expect(title).toContain(HOSTILE);
  }
  expect(await server.read("findings", { limit: "1" })).toMatchObject({ findings: { length: 1 }, total_findings: 3 });
});

test("a finding's search lists and explains its turns, to those who may read its service", async () => {
  const { key } = await server.write("POST", "keys", { name: "Other", role: "read", service: "other" });
  for (const filters of [{}, { billing: "paid" }]) {
    for (const { scope, turn_search, turns, spells } of await findings(filters)) {
      const query = Object.entries<string[]>({ ...scope, ...turn_search }).flatMap(([name, values]) =>
        values.map((value) => [name, value]),
      );
      const during = [...query, ...Object.entries(spells[0])];
      expect((await server.read("turns", during)).turns).toHaveLength(turns);
      expect((await server.read("explain", during)).bad_turns).toBe(turns);
    }
  }
  const [{ id }] = await findings();
  expect(await status("GET", `turns?finding=${id}`, undefined, key)).toBe(404);
  expect(await status("GET", "turns?finding=none")).toBe(404);
  expect(await status("GET", `turns?finding=${id}&found_among=nonsense%3D1`)).toBe(400);
});

test("a past range, or all time, has the same ids", async () => {
  const idOf = (found) => found.find(({ kind }) => kind === "truncation").id;
  const id = idOf(await findings());
  expect(idOf(await findings({ from: iso(LONG_AGO.from), to: iso(LONG_AGO.to) }))).toBe(id);
  expect(idOf(await findings({ from: "2020-01-01" }))).toBe(id);
  expect(await server.read(`findings/${id}`)).toMatchObject({ id, kind: "truncation" });
  expect(await findings({ to: "2021-01-01" })).toEqual([]);
});

test("acting on the head acts on its problem, survives a restart, and can be undone", async () => {
  const [{ id }] = await findings();
  await server.write("POST", `findings/${id}/acknowledge`, { note: "Looking" });
  await server.write("POST", `findings/${id}/mute`, { reason: "Fix is on its way", for: "4h" });
  await server.restart();
  const acted = {
    state: "acknowledged",
    acknowledgement: { note: "Looking" },
    mute: { reason: "Fix is on its way", until: expect.any(String) },
  };
  expect(await findings()).toMatchObject([acted, acted, acted]);
  await server.write("DELETE", `findings/${id}/mute`);
  await server.write("DELETE", `findings/${id}/acknowledge`);
  expect(await findings()).toMatchObject(times(3, () => ({ state: "open", mute: null })));
});

test("bad input and weak keys are refused", async () => {
  const [{ id }] = await findings();
  const { key } = await server.write("POST", "keys", { name: "Reader", role: "read" });
  expect([
    await status("POST", `findings/${id}/mute`, { reason: " " }),
    await status("POST", `findings/${id}/mute`, { reason: "x", for: "soon" }),
    await status("PATCH", "thresholds", { truncation_rate: 5 }),
    await status("PATCH", "thresholds", { no_such: 1 }),
    await status("GET", "findings?sevrice=a"),
    await status("POST", "findings/none/acknowledge", {}),
    await status("DELETE", `findings/${id}/mute`),
    await status("POST", `findings/${id}/mute`, { reason: "x" }, key),
    await status("PATCH", "thresholds", {}, key),
  ]).toEqual([400, 400, 400, 400, 400, 404, 404, 403, 403]);
});

test("a service whose records are rejected is a blind spot, and a warning if it sends live", async () => {
  await server.post(ndjson(times(30, () => ({ model: "gpt-4o", output_tokens: "many" }))), { service: "garbled" });
  await expect
    .poll(() => findings({ service: "garbled" }), { timeout: 20_000 })
    .toMatchObject([
      { kind: "blind_spot", severity: "info", turns: 30, advice: expect.stringContaining("output_tokens") },
    ]);
  await server.send([{ model: "gpt-4o", stop_reason: "stop" }], { service: "garbled" });
  expect(await findings({ service: "garbled" })).toMatchObject([{ kind: "blind_spot", severity: "warning" }]);
});
