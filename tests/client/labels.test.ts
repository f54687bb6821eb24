import { expect, test } from "vitest";
import { openClient, PROMPT } from "./support";

const stamped = { id: expect.any(String), ts: expect.any(Number), service: "chat" };

test("labels nest, and calls that overlap keep their own, even when their replies share an id", async () => {
  const { log, call, sent } = openClient({ env: "prod", tags: { team: "a" } });
  const users = Array.from({ length: 30 }, (_, n) => n);
  const serve = (user) =>
    log.with({ user, billing: "free", tags: { n: user } }, async () => {
      await Promise.resolve();
      return log.with({ route: `r${user}`, billing: undefined }, call);
    });
  for (const response of await Promise.all(users.map(serve))) await response.text();
  await (await call()).text();

  const turns = await sent();
  const { user, billing, tags } = turns.pop();
  expect({ user, billing, tags }).toEqual({ tags: { team: "a" } });
  expect(turns.sort((a, b) => a.user - b.user)).toMatchObject(
    users.map((n) => ({ user: `${n}`, route: `r${n}`, env: "prod", billing: "free", tags: { team: "a", n: `${n}` } })),
  );
  expect(new Set(turns.map((turn) => turn.request_id)).size).toBe(30);
});

test("a bad or unknown label is left out and named, and costs nothing else", async () => {
  const { log, call, sent, warnings } = openClient();
  const labels = {
    user: { bio: PROMPT },
    prompt: PROMPT,
    billing: "trial",
    context_window: Number.NaN,
    request_id: 7n,
  };
  await (await log.with({ ...labels, tags: { lang: "zh", all: [PROMPT] } }, call)).text();
  const [turn] = await sent();
  expect(turn).toMatchObject({ request_id: "7", tags: { lang: "zh" }, stop_reason: "length" });
  expect(JSON.stringify(turn)).not.toMatch(/private|trial|context_window/);
  expect(warnings).toEqual([
    "user was left out: expected text of at most 256 characters.",
    "prompt was left out: there is no such field here.",
    "billing was left out: expected paid, free or refunded.",
    "context_window was left out: expected a whole number.",
    "all was left out: expected text of at most 256 characters.",
  ]);
});

test("the other records carry the place, and a refund the action that it is made in", async () => {
  const { log, sent } = openClient({ env: "prod", version: 2, billing: "free", context_window: 5 });
  log.startup({ max_output_tokens: 8000 });
  log.with({ request_id: "r1", user: "u1", route: "chat" }, () => {
    log.billing({ billing: "refunded" });
    log.billing({ user: "u2", billing: "paid", ts: new Date("2026-01-01") });
    log.compaction({ tokens_before: 9, tokens_after: 1 });
  });
  log.config({ context_window: 10 });
  log.marker({ title: "Deploy" });
  const place = { ...stamped, env: "prod", version: "2" };
  expect(await sent()).toEqual([
    { ...place, type: "startup", max_output_tokens: 8000 },
    { ...stamped, env: "prod", type: "billing", request_id: "r1", billing: "refunded" },
    { ...stamped, env: "prod", type: "billing", user: "u2", billing: "paid", ts: "2026-01-01T00:00:00.000Z" },
    { ...place, type: "compaction", route: "chat", tokens_before: 9, tokens_after: 1 },
    { ...place, type: "config", context_window: 10 },
    { ...place, type: "marker", title: "Deploy" },
  ]);
});

test.each([
  [{ url: undefined }, "url: expected Turnlog's address, such as http://127.0.0.1:3000"],
  [{ url: "localhost:3000" }, "url: expected Turnlog's address, such as http://127.0.0.1:3000"],
  [{ key: undefined }, "key: expected an ingest key"],
  [{ maxQueued: Number.NaN }, "maxQueued: expected a number from 1 up"],
])("with the options %j it warns, and the app's calls go on", async (options, problem) => {
  const { log, call, sent, warnings } = openClient(options);
  log.startup({ context_window: 1 });
  expect((await log.with({ user: "u" }, call)).status).toBe(200);
  expect([await sent(), warnings]).toEqual([[], [`Nothing will be logged. ${problem}`]]);
});

test("nothing throws into the app but its own errors", async () => {
  const fail = () => {
    throw new Error("the app's own");
  };
  const { log } = openClient({ onWarning: fail });
  for (const bad of [null, 7, new Proxy({}, { ownKeys: fail })]) {
    expect(log.with(bad, () => "done")).toBe("done");
    log.startup(bad);
    log.billing(bad);
  }
  expect(() => log.with({}, fail)).toThrow("the app's own");
  await expect(log.fetch("not an address", { method: "POST" })).rejects.toThrow("Failed to parse URL");
  expect(await log.flush(60_000)).toEqual({ unsent: 0, dropped: 0 });
});
