import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startCommand } from "../support/command";
import { ADMIN_KEY, INGEST_KEY, TestServer } from "../support/server";

const folder = mkdtempSync(join(tmpdir(), "turnlog-statement-"));
const server = await TestServer.start();
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

const month = "2025-11";
const row = { date: "2025-11-02", model: "a/m", usage: 1.5, requests: 3, prompt_tokens: 9 };
const turn = { ts: "2025-11-02T10:00:00Z", provider: "openrouter", model: "a/m", billing: "free", cost_usd: 1.2 };

async function run(words, env = {}) {
  const command = startCommand(server.url, words, env);
  expect(await command.exited, command.output).toBe(0);
}

async function sendFile(service, text) {
  writeFileSync(join(folder, service), text);
  await run(["send", "--service", service, join(folder, service)]);
}

const logRecords = [{ timeUnixNano: `${Date.now()}000000`, body: { stringValue: JSON.stringify(row) } }];

test.each([
  ["table", (service) => sendFile(service, `\ufeff${Object.keys(row).join(";")}\r\n02.11.2025;a/m;1,50;3;9\r\n`)],
  ["answer", (service) => sendFile(service, JSON.stringify({ data: [row] }, null, 2))],
  ["post", (service) => server.send([row], { service })],
  [
    "otlp",
    (service) =>
      server.request(`/v1/logs?service=${service}`, {
        method: "POST",
        key: INGEST_KEY,
        body: JSON.stringify({ resourceLogs: [{ scopeLogs: [{ logRecords }] }] }),
      }),
  ],
])("totals that come twice by %s count once, and never as turns", async (service, send) => {
  await server.send([turn], { service });
  for (const _ of [1, 2]) await send(service);
  expect((await server.read("statement", { month, service })).rows).toMatchObject([
    { provider: "openrouter", model: "a/m", turns: 1, cost_usd: 1.2, billed_usd: 1.5 },
  ]);
});

test("the CSV has each row's figures, and keeps a name from running as a formula", async () => {
  const own = { ...turn, service: "csv", provider: "p", model: "=1+1" };
  await server.send([own, { ...own, ts: "2025-10-02T10:00:00Z", cost_usd: 2 }]);
  await server.write("PUT", "statement/amounts", { month, provider: "P", model: "=1+1", service: "csv", usd: 1.25 });
  const response = await server.request(`/api/v1/statement?month=${month}&service=csv&format=csv`);
  expect(response.headers.get("content-disposition")).toContain("statement-2025-11.csv");
  expect(parse(await response.text(), { columns: true, bom: true })).toMatchObject([
    {
      ...{ month, provider: "p", model: "'=1+1", turns: "1", input_tokens: "", cost_usd: "1.2", cost_partial: "false" },
      ...{ free_cost_usd: "1.2", billed_usd: "1.25", previous_cost_usd: "2", previous_billed_usd: "" },
    },
  ]);
});

test.each(["month=2025-13", "month=November", "from=now-1d", "tz=Mars", "format=pdf", "mnth=2025-11"])(
  "%s is refused by name",
  async (query) => {
    const response = await server.request(`/api/v1/statement?${query}`);
    expect([response.status, (await response.json()).error.message]).toEqual([
      400,
      expect.stringContaining(query.split("=")[0]),
    ]);
  },
);

test("keys that are tied to a service send and read only its bills", async () => {
  const [sender, reader] = await Promise.all(
    ["ingest", "read"].map(
      async (role) => (await server.write("POST", "keys", { name: role, role, service: "own" })).key,
    ),
  );
  const post = (more) =>
    server.request("/api/v1/turns", { method: "POST", key: sender, body: JSON.stringify({ ...row, ...more }) });
  expect([(await post({})).status, (await post({ service: "other" })).status]).toEqual([200, 422]);
  await server.write("PUT", "statement/amounts", { month, provider: "openai", usd: 900 });
  const statement = await (await server.request(`/api/v1/statement?month=${month}`, { key: reader })).json();
  expect(statement).toMatchObject({ total: { billed_usd: 1.5 }, bills: [{ provider: "openrouter" }] });
  expect((await server.request("/api/v1/statement/amounts", { key: reader })).status).toBe(403);
});

test("a restored backup gives the same statement, and a resend still counts once", async () => {
  await server.send([row], { service: "kept" });
  await server.write("PUT", "statement/amounts", { month, provider: "groq", usd: 7 });
  const [file, dataDir] = [join(folder, "all.tar"), join(folder, "restored")];
  await run(["backup", file], { TURNLOG_KEY: ADMIN_KEY });
  await run(["restore", file], { TURNLOG_DATA_DIR: dataDir });
  const restored = await TestServer.start({ dataDir });
  onTestFinished(() => restored.close());
  const statement = await server.read("statement", { month });
  expect(statement.bills.map(({ provider }) => provider)).toEqual(expect.arrayContaining(["openrouter", "groq"]));
  expect(await restored.read("statement", { month })).toEqual(statement);
  await restored.send([row], { service: "kept" });
  expect(await restored.read("statement", { month })).toEqual(statement);
});
