import { Ajv2020 } from "ajv/dist/2020";
import { afterAll, expect, test } from "vitest";
import { joinAs, PASSWORD } from "./support/people";
import { TestServer } from "./support/server";
import { StubUpstream, sendJson } from "./support/stub-upstream";

const [server, hook] = await Promise.all([TestServer.start({ command: "demo" }), StubUpstream.start()]);
afterAll(async () => {
  hook.close();
  await server.close();
});

const document = await server.read("openapi.json");
const ajv = new Ajv2020({
  strict: false,
  formats: { "date-time": /^\d{4}-\d\d-\d\dT[\d:.]+Z$/, date: /^\d{4}-\d\d-\d\d$/, email: /@/, uri: /:/, binary: true },
});
const called = new Set();

function expectValid(content, type, value, what) {
  expect(Object.keys(content), what).toContain(type);
  expect(ajv.validate(content[type].schema, value) ? [] : ajv.errors.slice(0, 3), what).toEqual([]);
}

/** Makes a real call, and holds what was sent and what came back to the served description. */
async function call(name, { ids = [], query = {}, body = undefined, status = 200, ...init } = {}) {
  const [method, path] = (name.includes(" /") ? name : name.replace(" ", " /api/v1/")).split(" ");
  const operation = document.paths[path][method.toLowerCase()];
  called.add(`${method} ${path}`);
  expect(operation.parameters.map((parameter) => parameter.name)).toEqual(expect.arrayContaining(Object.keys(query)));
  if (body && status === 200)
    expectValid(operation.requestBody.content, "application/json", body, `the body of ${name}`);

  const address = `${path.replace(/\{\w+\}/g, () => encodeURIComponent(ids.shift()))}?${new URLSearchParams(query)}`;
  const response = await server.request(address, {
    method,
    body: JSON.stringify(body),
    headers: { "content-type": "application/json" },
    ...init,
  });
  const type = response.headers.get("content-type").split(";")[0];
  const answer = type === "application/json" ? await response.json() : await response.text();
  expect(response.status, `${name}: ${JSON.stringify(answer).slice(0, 300)}`).toBeOneOf(
    status === 200 ? [200, 202] : [status],
  );
  expectValid(
    (operation.responses[response.status] ?? document.components.responses.Failure).content,
    type,
    answer,
    name,
  );
  return answer;
}

test("records", async () => {
  await call("POST turns", {
    query: { service: "described" },
    body: [{ model: "m", stop_reason: "stop", user: "gone", tags: { lang: "en" } }],
  });
  await call("POST turns", { body: { stop_reason: "stop" }, status: 422 });
  await call("POST /v1/traces", { body: { resourceSpans: [] } });
  await call("POST /v1/metrics", { body: { resourceMetrics: [] }, status: 404 });
  await call("POST /v1/logs", { body: { resourceLogs: [] } });
  for (const format of ["json", "csv", "ndjson"]) await call("GET turns", { query: { format, from: "now-1h" } });
  for (const field of ["model", "tags"]) await call("GET values", { query: { field } });
  await call("POST sources/preview", {
    body: { text: '{"model":"m","stop_reason":"stop"}\nhello\n{"output_tokens":"x"}' },
  });
  await call("PUT mappings", { body: { service: "described", rules: [{ from: "usage.out", to: "output_tokens" }] } });
  await call("GET mappings");
  for (const query of [{}, { service: "described" }]) await call("GET sources", { query });
  await call("DELETE mappings", { query: { service: "described" } });
});

test("audits and sessions", async () => {
  for (const name of ["truncation", "cost", "windows"])
    await call(`GET ${name}`, { query: { interval: "6h", group_by: "model,instance" } });
  await call("GET refunds.csv");
  await call("GET cost", { query: { from: "yesterdayish" }, status: 400 });
  await call("GET cost", { key: null, status: 401 });
  await call("PUT prices", { body: { model: "m", input: 1, output: 2 } });
  await call("GET prices");
  await call("DELETE prices", { query: { model: "m" } });
  await call("GET explain", { query: { outcome: "starved" } });
  await call("GET what-if", { query: { service: "video", cap: "8000" } });
  for (const query of [{}, { by: "model" }, { by: "period" }]) await call("GET compare", { query });
  await call("GET overhead");
  const [{ session, service }] = (await call("GET sessions", { query: { sort: "turns" } })).sessions;
  await call("GET sessions/{id}", { ids: [session], query: { service } });
});

test("budgets", async () => {
  const { id } = await call("POST budgets", { body: { filters: { service: ["video"] }, period: "day", usd: 1 } });
  await call("PATCH budgets/{id}", { ids: [id], body: { period: "month" } });
  await call("GET budgets/{id}", { ids: [id] });
  await call("GET budgets", { query: { service: "video" } });
  await call("DELETE budgets/{id}", { ids: [id] });
});

test("the statement", async () => {
  // Unlike today, the day before yesterday has totals in the demo.
  const month = new Date(Date.now() - 2 * 86_400_000).toISOString().slice(0, 7);
  await call("PUT statement/amounts", { body: { month, provider: "openai", usd: 12.5 } });
  for (const format of ["json", "csv"]) await call("GET statement", { query: { month, format, tz: "UTC" } });
  await call("GET statement", { query: { month: "2026-13" }, status: 400 });
  await call("GET statement/amounts");
  await call("DELETE statement/amounts", { query: { month, provider: "openai" } });
  await call("DELETE statement/totals", { query: { month, provider: "openrouter" } });
  await call("DELETE statement/totals", { query: { month, provider: "openrouter" }, status: 404 });
});

test("findings and alerts", async () => {
  const [{ id }] = (await call("GET findings")).findings;
  await call("GET findings/{id}", { ids: [id] });
  await call("POST findings/{id}/acknowledge", { ids: [id], body: { note: "looking" } });
  await call("POST findings/{id}/mute", { ids: [id], body: { reason: "known", for: "1h" } });
  await call("GET findings");
  for (const action of ["acknowledge", "mute"]) await call(`DELETE findings/{id}/${action}`, { ids: [id] });
  await call("PATCH thresholds", { body: { truncation_rate: 0.01 } });
  await call("GET thresholds");

  hook.answer = (response) => sendJson(response, {}, 400);
  const channel = await call("POST channels", { body: { type: "webhook", url: hook.url } });
  await call("PUT channels/{id}", { ids: [channel.id], body: { name: "renamed", severity: "critical" } });
  const failed = await call("POST channels/{id}/test", { ids: [channel.id] });
  await call("POST deliveries/{id}/retry", { ids: [failed.id], status: 409 });
  for (const name of ["GET channels", "GET deliveries", "GET /metrics"]) await call(name);
  await call("DELETE channels/{id}", { ids: [channel.id] });
});

test("incidents", async () => {
  const from = new Date(Date.now() - 3_600_000).toISOString();
  const { id } = await call("POST incidents", {
    body: { title: "Described", from, to: new Date().toISOString(), filters: { service: ["video"] } },
  });
  await call("PATCH incidents/{id}", { ids: [id], body: { title: "Renamed" } });
  const note = await call("POST incidents/{id}/notes", { ids: [id], body: { text: "A note" } });
  await call("POST incidents/{id}/freeze", { ids: [id] });
  const share = await call("POST incidents/{id}/shares", { ids: [id], body: { expires_in: "1h" } });
  for (const part of ["", "/shares", "/report.md", "/report.html", "/report.json", "/turns.csv", "/refunds.csv"])
    await call(`GET incidents/{id}${part}`, { ids: [id] });
  await call("GET incidents");
  await call("GET incidents/{id}/shares/preview", { ids: [id] });
  await call("DELETE incidents/{id}/shares/{share}", { ids: [id, share.id] });
  await call("DELETE incidents/{id}/notes/{note}", { ids: [id, note.id] });
  await call("DELETE incidents/{id}", { ids: [id] });
});

test("access and data", async () => {
  await call("POST keys", { body: { name: "described", role: "read", service: "video" } });
  await call("DELETE keys/{id}", { ids: [(await call("GET keys")).keys.at(-1).id] });
  await call("POST invitations", { body: { email: "new@example.com", role: "viewer" } });
  await call("DELETE invitations/{id}", { ids: [(await call("GET invitations")).invitations[0].id] });
  await call("PUT account/password", {
    key: null,
    headers: await joinAs(server, "viewer"),
    body: { current: PASSWORD, password: `${PASSWORD}!` },
  });
  const [{ id }] = (await call("GET people")).people;
  await call("PATCH people/{id}", { ids: [id], body: { role: "responder" } });
  await call("DELETE people/{id}", { ids: [id] });

  await call("GET erasures/preview", { query: { user: "gone" } });
  await call("POST erasures", { body: { user: "gone" } });
  await call("GET retention/preview", { query: { days: "3" } });
  await call("PUT retention", { body: { days: 6, confirm: true } });
  for (const name of ["changes", "erasures", "retention", "backup", "status", "openapi.json", "/api/health"])
    await call(`GET ${name}`);
});

test("no operation went untried", () => {
  const described = Object.entries(document.paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
  );
  expect(described.filter((name) => !called.has(name))).toEqual([]);
});
