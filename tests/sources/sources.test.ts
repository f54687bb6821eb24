import { expect, test } from "vitest";
import { mappingRules } from "@/lib/formats/mapping";
import { forgetOldActivity } from "@/lib/sources/activity";
import { CONFIGURATIONS } from "@/lib/sources/configurations";
import { saveMapping } from "@/lib/sources/mappings";
import { shapeOf } from "@/lib/sources/shape";
import { detailOf, listSources } from "@/lib/sources/sources";
import { openAiChat } from "../formats/examples";
import { T0 } from "../formats/read";
import { post, turnsOf } from "../ingest/posting";
import { openTestApp } from "../support/app";

const app = await openTestApp();
const turn = (fields = {}) => ({ model: "m", stop_reason: "stop", output_tokens: 100, ...fields });
const sourceOf = async (service: string) => detailOf(app, (await listSources(app, [service]))[0]);

test("a source shows its formats, its counts, and the fields of its latest turns, however old", async () => {
  const ts = T0 - 40 * 86_400_000;
  await post(
    app,
    [
      turn({ ts, text_length: 0 }),
      turn({ ts }),
      openAiChat({ id: "a", ts, text: "Hi" }),
      { msg: "hi" },
      turn({ model: null }),
    ],
    "service=old",
  );
  await post(app, [turn({ ts })], "service=old");
  const source = await sourceOf("old");
  expect(source).toMatchObject({ accepted: 4, skipped: 1, rejected: 1, turns_looked_at: 3, startups: 0 });
  expect(source.formats.map(({ format, accepted }) => [format, accepted])).toEqual([
    ["JSON", 3],
    ["OpenAI Chat", 1],
  ]);
  expect(source.per_minute).toBeGreaterThan(1.9);
  expect(Object.fromEntries(source.fields.map(({ field, turns }) => [field, turns]))).toMatchObject({
    stop_reason: 3,
    text_length: 2,
    id: 1,
    context_window: 0,
    attempt: 0,
    tags: 0,
  });
});

test("lines that were not stored are kept as their keys alone, one of each kind and ten at most", async () => {
  const secret = "my private diary";
  const lines = [
    turn({ output_tokens: secret, prompt: secret }),
    turn({ output_tokens: "many", prompt: "Yes" }),
    secret,
    { [`${secret} as a key`]: 1 },
  ];
  await post(app, [...lines, ...Array.from({ length: 30 }, (_, n) => ({ [`key${n}`]: n }))], "service=private");
  await post(app, [turn({ ts: secret })], "service=private");
  const { samples } = await sourceOf("private");
  expect(samples.filter(({ verdict }) => verdict === "skipped")).toHaveLength(10);
  expect(
    samples
      .filter(({ verdict }) => verdict === "rejected")
      .map(({ reason }) => reason)
      .sort(),
  ).toEqual(["expected ISO 8601 or an epoch time, got text of 16 characters", 'expected a whole number, got "many"']);
  expect(JSON.stringify(await app.settings.sourceSample.findMany())).not.toMatch(/diary|Yes/);
});

test("of a string only a short word is shown, and not even that where it could be a reply, a key or a person", () => {
  const line = {
    plan: "trial",
    msg: "two words",
    note: "请写一首诗",
    auth: "abc",
    x: "sk-abcdef123456",
    user: { id: 7, name: "ann" },
    a: [{ b: 1 }],
    c: [1, 2],
  };
  expect(Object.fromEntries(shapeOf(line).map(({ path, value }) => [path, value]))).toEqual({
    plan: '"trial"',
    msg: "text of 9 characters",
    note: "text of 5 characters",
    auth: "text of 3 characters",
    x: "text of 15 characters",
    "user.id": "a number",
    "user.name": "text of 3 characters",
    "a.0.b": "1",
    c: "a list of 2",
  });
});

test("a saved mapping applies from the next post on, until it is removed", async () => {
  const send = async () => (await post(app, [{ llm: "m", usage: { out: 7 } }], "service=mapped")).accepted;
  expect(await send()).toBe(0);
  await saveMapping(app, {
    service: "mapped",
    rules: [
      { from: "llm", to: "model" },
      { from: "usage.out", to: "output_tokens" },
    ],
  });
  expect(await send()).toBe(1);
  await saveMapping(app, { service: "mapped", rules: [] });
  expect(await send()).toBe(0);
  expect(await turnsOf(app, "mapped")).toMatchObject([{ model: "m", output_tokens: 7 }]);
});

test.each([
  [{ from: "a", to: "tokens" }, "expected a Turnlog field"],
  [{ from: "a", to: "billing", value: "gratis" }, "paid, free or refunded"],
  [{ from: "a", to: "type", value: "boot" }, "expected one of turn"],
])("the rule %j is refused", (rule, message) =>
  expect(mappingRules.safeParse([rule]).error.issues[0].message).toContain(message),
);

test("activity is kept for a day before a service was last seen", async () => {
  await post(app, [turn()], "service=long");
  await listSources(app);
  const minute = (hours: number) => ({
    service: "long",
    minute: new Date(T0 - hours * 3_600_000),
    format: "JSON",
    accepted: hours,
    skipped: 0,
    rejected: 0,
  });
  await app.settings.sourceMinute.createMany({ data: [minute(10), minute(30)] });
  await forgetOldActivity(app.settings);
  expect((await sourceOf("long")).accepted).toBe(11);
});

test.each([
  ["fluent-bit", /^ {6}read_from_head: on$/m],
  ["fluentd", /^ {2}read_from_head true$/m],
  ["logstash", /file \{[^}]*start_position => "beginning"/],
  ["syslog-ng", /batch-bytes\(\d+\).*response-action\(413 => drop\)/s],
])("%s's configuration overrides the default that would lose or block lines", (id, setting) => {
  const target = { baseUrl: "https://logs.example.com", key: "KEY", file: "app.log", service: "chat" };
  expect(CONFIGURATIONS.find((each) => each.id === id).write(target)).toMatch(setting);
});

test("a service's name cannot break out of a configuration", () => {
  const service = "a'\"\n$(x) #{y}";
  for (const { id, write } of CONFIGURATIONS) {
    const text = write({ baseUrl: "https://logs.example.com", key: "KEY", file: "app.log", service });
    if (id === "client") expect(text).toContain(String.raw`service: "a'\"\n$(x) #{y}" }`);
    else if (id === "send" || id === "tap") expect(text).toContain(`--service='a'\\''"\n$(x) #{y}'`);
    else expect(text, id).not.toMatch(/\$\(x|#\{y|a'/);
  }
});
