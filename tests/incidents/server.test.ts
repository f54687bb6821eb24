import { afterAll, expect, test } from "vitest";
import { HOUR, iso, MINUTE } from "@/lib/time/units";
import { traffic } from "../alerts/traffic";
import { startCommand } from "../support/command";
import { ADMIN_KEY, freePort, TestServer } from "../support/server";
import { CUT, everyNth, FIXED, hourOf, rowsOfCsv, T0 } from "./rig";

const server = await TestServer.start();
afterAll(() => server.close());

const RANGE = { title: "Cut rewrites", from: iso(T0), to: iso(FIXED) };
const fileOf = async (id: string, name: string) => (await server.request(`/api/v1/incidents/${id}/${name}`)).text();

async function frozen(service: string, vary = everyNth(8), fields = {}) {
  await server.send(hourOf(service, T0, 80, vary));
  const { id } = await server.write("POST", "incidents", { ...RANGE, filters: { service: [service] }, ...fields });
  await server.write("POST", `incidents/${id}/freeze`);
  return id;
}

async function turnlog(words: string[], url = server.url) {
  const run = startCommand(url, words, { TURNLOG_KEY: ADMIN_KEY });
  return { code: await run.exited, output: run.output };
}

test.each([
  [{ title: " " }, "title: an incident needs a title"],
  [{ from: undefined }, "from: expected ISO 8601"],
  [{ from: "soon" }, 'from: expected ISO 8601, an epoch time or now-2h, got "soon"'],
  [{ to: iso(T0) }, "to: must be later than from"],
  [{ fixed_at: "2199-01-01" }, "fixed_at: is in the future"],
  [{ fixed_at: iso(T0 - 1) }, "fixed_at: must be later"],
  [{ tz: "Mars/Olympus" }, "tz: expected a time zone"],
  [{ filters: { servcie: ["video"] } }, "filters: expected env, service"],
  [{ filters: { billing: ["gratis"] } }, "billing: expected paid"],
  [{ filters: { service: [] } }, "filters.service"],
  [{ filters: { user: ["u-1"] } }, "cannot name users"],
  [{ fixedAt: iso(FIXED) }, "fixedAt"],
])("an incident with %j is refused by name", async (change, message) => {
  const response = await server.request("/api/v1/incidents", {
    method: "POST",
    body: JSON.stringify({ ...RANGE, ...change }),
  });
  expect([response.status, (await response.json()).error.message]).toEqual([400, expect.stringContaining(message)]);
});

test("an edit changes only what it names, reads times in the incident's zone, and can clear one", async () => {
  const filters = { service: "video", outcome: ["starved"] };
  const { id } = await server.write("POST", "incidents", { ...RANGE, filters, tz: "Asia/Tokyo", summary: "Kept" });
  const edited = await server.write("PATCH", `incidents/${id}`, {
    fixed_at: `${iso(T0).slice(0, 10)}T09:30`,
    to: null,
  });
  expect(edited).toMatchObject({
    title: RANGE.title,
    summary: "Kept",
    from: RANGE.from,
    to: null,
    fixed_at: iso(T0 + 30 * MINUTE),
  });
  expect(edited.filters).toEqual({ service: ["video"] });
});

test("a fix ends an incident that has no end, and takes the end along when it moves or is taken back", async () => {
  const { id } = await server.write("POST", "incidents", { ...RANGE, to: null });
  const endAfter = async (change) => (await server.write("PATCH", `incidents/${id}`, change)).to;
  for (const fixed_at of [iso(FIXED), iso(FIXED + MINUTE), null]) expect(await endAfter({ fixed_at })).toBe(fixed_at);
  await endAfter({ to: iso(FIXED + HOUR) });
  expect(await endAfter({ fixed_at: iso(FIXED) })).toBe(iso(FIXED + HOUR));
});

test("files default to the latest revision, survive a restart, and say what does not exist", async () => {
  const id = await frozen("video");
  const first = await fileOf(id, "report.md");
  await server.send([{ ts: T0, service: "video", model: "gpt-4o", ...CUT }]);
  await server.restart();
  expect(await fileOf(id, "report.md")).toBe(first);
  expect(await fileOf(id, "report.md?revision=draft")).toContain("11 of 81 replies");
  await server.write("POST", `incidents/${id}/freeze`);
  expect(rowsOfCsv(await fileOf(id, "turns.csv"))).toHaveLength(11);
  expect(rowsOfCsv(await fileOf(id, "turns.csv?revision=1"))).toHaveLength(10);

  const statusOf = async (path) => (await server.request(`/api/v1/incidents/${path}`)).status;
  const paths = [`${id}/report.md?revision=3`, `${id}/report.md?revision=last`, `${id}/report.pdf`, "none/turns.csv"];
  expect(await Promise.all(paths.map(statusOf))).toEqual([404, 400, 404, 404]);
});

test("log text stays text in the spreadsheets, the Markdown and the HTML", async () => {
  const route = "a|b\n# <img src=x> [c](http://127.0.0.1/) @team *d*";
  const id = await frozen(
    "odd",
    everyNth(8, { ...CUT, route, user: "=1+1", request_id: "@SUM(A1)", error: undefined }),
    { title: "<b>1. _T_</b>" },
  );
  expect(rowsOfCsv(await fileOf(id, "refunds.csv"))).toEqual([
    {
      user: "'=1+1",
      request_id: "'@SUM(A1)",
      ts: iso(T0 + 0.9 * HOUR),
      charged: "3",
      service: "odd",
      turn_id: `call-${T0}-72`,
      env: "",
      type: "billing",
      billing: "refunded",
    },
  ]);
  expect(rowsOfCsv(await fileOf(id, "turns.csv"))[0]).toMatchObject({ user: "'=1+1", route, fate: "broke_again" });

  const markdown = await fileOf(id, "report.md");
  expect(markdown).toContain(String.raw`# \<b\>1. \_T\_\</b\>`);
  expect(markdown).toContain(
    String.raw`| odd / a\|b \# \<img src=x\> \[c\](http\://127.0.0.1/) @${"\u2060"}team \*d\* |`,
  );
  expect(markdown).not.toMatch(/[^\\]<img|@team/);
  const html = await fileOf(id, "report.html");
  expect(html).toContain("&#60;img src=x&#62;");
  expect(html).not.toMatch(/<(img|b|script|link)\b/);
});

test("a share link needs no key, shows no user id or link, and ends when revoked", async () => {
  const id = await frozen("shared");
  const share = await server.write("POST", `incidents/${id}/shares`, { expires_in: "1h", label: "Provider" });
  expect(Date.parse(share.expires_at) - Date.now()).toBeCloseTo(HOUR, -5);
  const shown = await fetch(share.url);
  const html = await shown.text();
  expect([shown.status, shown.headers.get("cache-control")]).toEqual([200, "no-store"]);
  expect(html).toContain("10 of 80 replies (12.5%)");
  expect(html).not.toMatch(/user-\d|req-\d|href=/);
  const token = share.url.split("/").at(-1);
  expect((await server.request(`/api/v1/incidents/${id}/turns.csv`, { key: token })).status).toBe(401);
  expect(JSON.stringify(await server.read(`incidents/${id}/shares`))).not.toContain(token);
  await expect(server.write("POST", `incidents/${id}/shares`, { expires_in: "400d" })).rejects.toThrow("up to 365d");

  await server.write("DELETE", `incidents/${id}/shares/${share.id}`);
  expect((await fetch(share.url)).status).toBe(404);
});

test("turnlog report prints the same Markdown, lists incidents and fails on an unknown one", async () => {
  const id = await frozen("printed");
  expect(await turnlog(["report", id])).toEqual({ code: 0, output: await fileOf(id, "report.md") });
  expect((await turnlog(["report", `${server.url}/incidents/${id}?revision=draft`])).output).toContain("Draft as of");
  expect(rowsOfCsv((await turnlog(["report", id, "--format", "refunds"])).output)).toHaveLength(10);
  expect((await turnlog(["report"])).output).toMatch(new RegExp(`${id} .* revision 1 +Cut rewrites`));
  expect(await turnlog(["report", "none"])).toEqual({ code: 1, output: expect.stringContaining("no such incident") });
});

test("turnlog check passes only on turns that were judged and found well", async () => {
  await server.send([
    ...traffic("well", "healthy", 10, 0),
    ...traffic("cut", "cut", 10, 0),
    ...traffic("hidden", "retried", 10, 0),
    ...traffic("down", "healthy", 10, 0).map((turn, index) =>
      index % 5 < 3 ? { ...turn, error: "529 overloaded" } : turn,
    ),
    ...traffic("stale", "healthy", 60, 30),
    ...traffic("unread", "healthy", 10, 0)
      .map(({ stop_reason: _reason, ...turn }) => turn)
      .slice(0, 5),
  ]);
  const expectCheck = async (words: string, code: number, text: string) =>
    expect(await turnlog(["check", ...words.split(" ")])).toEqual({ code, output: expect.stringContaining(text) });
  await expectCheck(
    "--service well --since 15m",
    0,
    "PASSED: 400 judged turns for service=well in the last 15m, 0% cut off, 0% of calls failed.",
  );
  await expectCheck("--service cut", 2, "critical: 20");
  await expectCheck("--service down", 2, "60% of calls failed (240 of 400).");
  await expectCheck("--service hidden", 2, "warning: ");
  await expectCheck("--service hidden --fail-on critical", 0, "ignored (warning)");
  await expectCheck("--service stale", 3, "NO DATA: no turns");
  await expectCheck("--service well --service stale", 3, "NO DATA: no turns for service=stale");
  await expectCheck("--service well --version 9", 3, "NO DATA: no turns for service=well version=9");
  await expectCheck("--service unread", 3, "none that can be judged");
  await expectCheck("--service well --min-turns 500", 3, "only 400 of the 500");
  await expectCheck("--service well --since soon", 1, "such as 15m");

  const [{ id }] = (await server.read("findings", { service: "cut" })).findings;
  await server.write("POST", `findings/${id}/acknowledge`);
  await expectCheck("--service cut", 2, "FAILED");
  await server.write("POST", `findings/${id}/mute`, { reason: "Deliberate" });
  await expectCheck("--service cut", 0, "ignored (muted)");
  expect(await turnlog(["check"], `http://127.0.0.1:${await freePort()}`)).toEqual({
    code: 1,
    output: expect.stringContaining("No answer"),
  });
});
