import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import * as fc from "fast-check";
import { afterAll, describe, expect, test } from "vitest";
import * as lines from "../formats/agent-lines";
import { iso, T0 } from "../formats/read";
import { COMMAND, INGEST_KEY, ndjson, TestServer } from "../support/server";

const { claudeMessage, claudeResult, codexCount, codexLine, printedReply, transcriptReply, SONNET, HAIKU } = lines;
const server = await TestServer.start();
afterAll(() => server.close());

const DAY = 86_400_000;
const RANGE = { from: iso(T0 - 60 * DAY), to: iso(T0 + DAY) };
const ALWAYS = ["service", "type", "attempt", "judged", "tags", "extra_usage", "price", "cost_partial", "cost_source"];

let services = 0;
const newService = () => `agent-${++services}`;

/** Oldest first, without what is unknown or the same on all. */
async function turnsIn(service: string) {
  const { turns } = await server.read("turns", { service, ...RANGE, limit: "1000" });
  return turns
    .reverse()
    .map((turn) =>
      Object.fromEntries(Object.entries(turn).filter(([key, value]) => value !== null && !ALWAYS.includes(key))),
    );
}

/** Posts files one after the other, each under its own name unless `file` gives one for all. */
async function send(files: object[][], { service = newService(), file = "" } = {}) {
  for (const [index, each] of files.entries()) {
    const report = await (await server.post(ndjson(each), { service, file: file || `file-${index}` })).json();
    expect([report.errors, report.warnings]).toEqual([[], []]);
  }
  return service;
}

const turnsAfter = async (...files: object[][]) => turnsIn(await send(files));
const sum = (turns, field: string) => turns.reduce((total, turn) => total + (turn[field] ?? 0), 0);

async function totalsIn(service: string) {
  const turns = await turnsIn(service);
  const { total } = await server.read("cost", { service, ...RANGE });
  return {
    input: sum(turns, "input_tokens"),
    output: sum(turns, "output_tokens"),
    usd: Number(total.cost_usd.toFixed(6)),
  };
}

/** A file cut into batches, of which some come twice. */
const batchings = (file: object[]) =>
  fc.array(fc.tuple(fc.nat(2), fc.nat(3)), { minLength: file.length, maxLength: file.length }).map((choices) => {
    const batches: object[][] = [];
    for (const [index, line] of file.entries()) {
      if (index === 0 || choices[index][0] === 0) batches.push([]);
      batches.at(-1).push(line);
    }
    return batches.flatMap((batch, index) => (choices[index][1] === 0 ? [batch, batch] : [batch]));
  });

describe("pi and OpenClaw", () => {
  const [parent, fork] = ["a", "b"].map((last) => `00000000-0000-4000-8000-00000000000${last}`);
  const zeros = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost: { total: 0 } };
  const session = [lines.piHeader(T0 - 3 * DAY, parent), lines.piReply(T0 - 3 * DAY + 1, "a1")];
  const place = { id: expect.any(String), provider: "anthropic", model: "claude-sonnet-4-5", session: parent };

  test("a session gives its replies, failures and summaries, and no deliveries", async () => {
    const failed = { content: [], usage: zeros };
    const reply = { ...place, duration_ms: 2000, text_length: 0, tool_calls: 0 };
    const file = [
      ...session,
      lines.piReply(T0, "a2", { ...failed, stopReason: "error", errorMessage: "overloaded" }),
      lines.piReply(T0 + 1, "a3", { ...failed, stopReason: "aborted", errorMessage: "Request was aborted." }),
      lines.piReply(T0 + 2, "a4", { provider: "openclaw", model: "delivery-mirror", usage: zeros }),
      lines.piCompaction(T0 + 3),
    ];
    const counts = { input_tokens: 2110, cache_read_tokens: 2000, cache_write_tokens: 100, output_tokens: 300 };
    const summary = { input_tokens: 9000, cache_read_tokens: 0, cache_write_tokens: 0, output_tokens: 800 };
    expect(await turnsAfter(file, file)).toEqual([
      {
        ...reply,
        ...counts,
        ts: iso(T0 - 3 * DAY + 1),
        outcome: "complete",
        stop_reason: "stop",
        text_length: 13,
        cost_usd: 0.25,
      },
      { ...reply, ts: iso(T0), outcome: "error", stop_reason: "error", error: "overloaded" },
      { ...reply, ts: iso(T0 + 1), outcome: "aborted", stop_reason: "aborted" },
      { ...place, ...summary, ts: iso(T0 + 3), outcome: "unknown", purpose: "compaction", cost_usd: 0.5 },
    ]);
  });

  test("a fork's copies count once in either order, and another session may use the same entry ids", async () => {
    const forked = [lines.piHeader(T0, fork, parent), { ...session[1], id: "migrated" }, lines.piReply(T0 + 1, "a2")];
    const other = [lines.piHeader(T0, "other"), lines.piReply(T0 + 2, "a1")];
    for (const files of [
      [session, forked, other],
      [other, forked, session],
    ]) {
      expect((await turnsAfter(...files)).map((turn) => turn.session)).toEqual([parent, fork, "other"]);
    }
  });

  test("a cost of 0 is unknown, so the catalogue prices the call", async () => {
    const usage = { ...zeros, input: 100_000, output: 1000, totalTokens: 101_000 };
    expect((await totalsIn(await send([[lines.piReply(T0, "a1", { usage })]]))).usd).toBe(0.315);
  });

  test("of the events of its JSON mode, only a reply's last counts", async () => {
    const { message } = lines.piReply(T0, "a1");
    const begun = { ...message, usage: { ...zeros, input: 10 } };
    const events = [
      { type: "message_start", message: begun },
      { type: "message_end", message },
      { type: "turn_end", message },
    ];
    expect(await turnsAfter(events)).toMatchObject([{ output_tokens: 300 }]);
  });
});

describe("Claude Code", () => {
  const first = claudeMessage("msg_1", [5, 0, 20_000, 1]);
  const second = claudeMessage("msg_2", [5, 20_000, 3000, 2]);
  const third = claudeMessage("msg_3", [5, 23_000, 1000, 3]);
  const finished = (message, output_tokens) => ({
    ...message,
    stop_reason: "end_turn",
    usage: { ...message.usage, output_tokens },
  });
  const aside = { [HAIKU]: [1000, 0, 0, 100] };
  const run = [
    printedReply(first),
    printedReply(second),
    claudeResult("r1", [10, 20_000, 23_000, 6000], { [`${SONNET}[1m]`]: [10, 20_000, 23_000, 6000], ...aside }),
  ];
  const transcript = [
    transcriptReply(T0 - 9 * DAY, finished(first, 2000)),
    transcriptReply(T0 - 9 * DAY + 1, finished(second, 4000)),
  ];
  // At $3, $0.30, $3.75 and $15 a million for Sonnet, and $1 and $5 for Haiku.
  const ONE_RUN = { input: 44_010, output: 6100, usd: 0.18378 };
  const TWO_RUNS = { input: 68_015, output: 6600, usd: 0.201945 };
  const own = [5, 23_000, 1000, 500];
  const runOn = { [`${SONNET}[1m]`]: [15, 43_000, 24_000, 6500], ...aside };

  test("what the replies lack is a remainder for each model, which is in no rate", async () => {
    const service = await send([
      run.map((line, index) => (index < 2 ? { ...line, timestamp: iso(T0 + index) } : line)),
    ]);
    const remainder = {
      id: expect.any(String),
      ts: iso(T0 + 1),
      session: "s1",
      purpose: "remainder",
      outcome: "unknown",
      context_window: 200_000,
      cache_read_tokens: 0,
      cache_write_tokens: 0,
    };
    expect(
      (await turnsIn(service)).filter(({ purpose }) => purpose).sort((a, b) => a.input_tokens - b.input_tokens),
    ).toEqual([
      {
        ...remainder,
        model: SONNET,
        input_tokens: 0,
        output_tokens: 5997,
        context_tokens: 20_005,
        cost_usd: expect.closeTo(0.089955, 9),
      },
      {
        ...remainder,
        model: HAIKU,
        input_tokens: 1000,
        output_tokens: 100,
        context_tokens: 0,
        cost_usd: expect.closeTo(0.0015, 9),
      },
    ]);
  });

  test("the totals count once in any order and batches, with resends, with or without the transcript", async () => {
    const all = [...run, printedReply(third), claudeResult("r2", own, runOn)];
    const orders = fc
      .subarray(transcript)
      .chain((some) => fc.shuffledSubarray([...all, ...some], { minLength: all.length + some.length }));
    await fc.assert(
      fc.property(orders.chain(batchings), async (batches) => {
        expect(await totalsIn(await send(batches))).toEqual(TWO_RUNS);
      }),
      { seed: 3, numRuns: 8 },
    );
  });

  test("a transcript that comes later takes the remainder's place", async () => {
    const service = await send([run, transcript]);
    expect(await totalsIn(service)).toEqual(ONE_RUN);
    expect((await turnsIn(service)).map(({ output_tokens }) => output_tokens).sort()).toEqual([100, 2000, 4000]);
  });

  test.each([
    ["start again", claudeResult("r2", own, { [SONNET]: own })],
    ["run on", claudeResult("r2", own, runOn)],
    ["run on in `usage` too", claudeResult("r2", [15, 43_000, 24_000, 6500], runOn)],
  ])("a resumed session's totals may %s", async (_name, result) => {
    expect(await totalsIn(await send([run, [printedReply(third), result], run]))).toEqual(TWO_RUNS);
  });

  test("a fork's totals leave out its parent's, in either order", async () => {
    const fork = [printedReply(third), claudeResult("r2", own, runOn)].map((line) => ({ ...line, session_id: "s2" }));
    for (const files of [
      [run, fork],
      [fork, run],
    ])
      expect(await totalsIn(await send(files))).toEqual(TWO_RUNS);
  });

  test("a run keeps its replies, though another session's copies of them came first", async () => {
    const copies = transcript.map((line) => ({ ...line, sessionId: "s2" }));
    expect(await totalsIn(await send([copies, run]))).toEqual(ONE_RUN);
  });

  test("totals that name no model are those of the main conversation's", async () => {
    const result = { ...run[2], modelUsage: undefined, total_cost_usd: 0.18228 };
    for (const files of [[[result]], [[result], run.slice(0, 2)]]) {
      expect(await totalsIn(await send(files))).toEqual({ input: 43_010, output: 6000, usd: 0.18228 });
    }
  });

  test("a result alone is no huge prompt and no blind spot", async () => {
    const tokens = [1000, 900_000, 0, 10_000];
    const results = Array.from({ length: 200 }, (_, n) =>
      claudeResult(`r${n}`, tokens, { [SONNET]: tokens }, { session_id: `s${n}` }),
    );
    const service = await send([results]);
    expect((await totalsIn(service)).usd).toBe(84.6);
    const { rows } = await server.read("windows", { service, ...RANGE });
    expect(rows.flatMap((row) => [row.peak_context, row.largest_accepted]).filter((size) => size !== null)).toEqual([]);
    expect((await server.read("findings", { service, ...RANGE })).findings).toEqual([]);
  });

  test("partial messages give a reply its true count, its stop reason and its time to the first token", async () => {
    const stream = [
      lines.streamEvent({ type: "message_start", message: { ...first, content: [] } }, { ttft_ms: 400 }),
      printedReply(first),
      lines.streamEvent({ type: "message_delta", delta: { stop_reason: "max_tokens" }, usage: { output_tokens: 900 } }),
      claudeResult("r1", [5, 0, 20_000, 900], { [SONNET]: [5, 0, 20_000, 900] }),
    ];
    expect(await turnsAfter(...stream.map((line) => [line]), stream)).toMatchObject([
      { id: "msg_1", input_tokens: 20_005, output_tokens: 900, outcome: "truncated", ttft_ms: 400, text_length: 13 },
    ]);
  });

  test("a sub-agent's progress merges with its own file", async () => {
    const inner = { type: "assistant", uuid: "line-msg_1", timestamp: iso(T0), message: first };
    const progress = [
      {
        type: "progress",
        sessionId: "s1",
        uuid: "p",
        timestamp: iso(T0 + 9),
        data: { type: "agent_progress", message: inner },
      },
    ];
    const file = [transcriptReply(T0, finished(first, 700), { isSidechain: true })];
    for (const files of [
      [progress, file],
      [file, progress],
    ]) {
      expect(await turnsAfter(...files)).toMatchObject([
        { ts: iso(T0), route: "subagent", session: "s1", output_tokens: 700, text_length: 13 },
      ]);
    }
  });

  test("a reply that a fork or a resume copies days later counts once", async () => {
    const copy = (more) => [{ ...transcript[0], sessionId: "s2", uuid: "new", timestamp: iso(T0), ...more }];
    const forked = copy({ forkedFrom: { sessionId: "s1", messageUuid: "line-msg_1" } });
    const original = transcript.slice(0, 1);
    for (const files of [
      [original, forked],
      [forked, original],
      [original, copy({})],
    ]) {
      expect(await turnsAfter(...files)).toMatchObject([{ session: "s1", output_tokens: 2000, text_length: 13 }]);
    }
  });

  test("one-hour cache writes, searches and fast mode come on a reply's last line", async () => {
    const usage = {
      ...first.usage,
      output_tokens: 1000,
      cache_creation: { ephemeral_1h_input_tokens: 20_000 },
      server_tool_use: { web_search_requests: 2 },
    };
    const early = { ...first, usage: { ...first.usage, server_tool_use: { web_search_requests: 0 } } };
    const reply = (more) => [
      transcriptReply(T0, early),
      transcriptReply(T0 + 1, { ...first, usage: { ...usage, ...more } }, { uuid: "last" }),
    ];
    // At $6 a million for the writes, and a cent a search.
    expect((await totalsIn(await send([reply({})]))).usd).toBe(0.155015);
    expect(await turnsAfter(reply({ speed: "fast" }))).toMatchObject([{ service_tier: "priority" }]);
  });
});

describe("Gemini CLI", () => {
  const reply = lines.geminiReply(T0, "g1");
  const called = { ...reply, toolCalls: [{ id: "t1" }, { id: "t2" }] };
  const user = { id: "u1", timestamp: iso(T0), type: "user", content: [{ text: "Hello" }] };

  test("`turnlog send` reads its folder, where a session may be a document and then lines too", async () => {
    const folder = mkdtempSync(join(tmpdir(), "turnlog-gemini-"));
    const chats = join(folder, "project", "chats");
    mkdirSync(chats, { recursive: true });
    const blank = lines.geminiReply(T0 + 2, "g3", { model: undefined, content: [] });
    const document = { ...lines.geminiHeader(T0), messages: [user, lines.geminiReply(T0 - 1, "g0"), called] };
    writeFileSync(join(chats, "session-1.json"), JSON.stringify(document, null, 2));
    const rewritten = [{ ...reply, tokens: null }, reply, called, { $set: { messages: [user, called] } }];
    writeFileSync(join(chats, "session-1.jsonl"), ndjson([lines.geminiHeader(T0), user, ...rewritten, blank]));
    const env = { ...process.env, TURNLOG_URL: server.url, TURNLOG_KEY: INGEST_KEY };
    await promisify(execFile)(process.execPath, [COMMAND, "send", "--service", "gemini", folder], { env });
    rmSync(folder, { recursive: true });
    const turn = {
      model: "gemini-2.5-pro",
      session: "s1",
      outcome: "unknown",
      input_tokens: 12_050,
      cache_read_tokens: 9000,
      output_tokens: 700,
      reasoning_tokens: 300,
      // At $1.50, $0.15 and $7.50 a million.
      cost_usd: expect.closeTo(0.011175, 9),
    };
    expect(await turnsIn("gemini")).toEqual([
      { ...turn, id: "g0", ts: iso(T0 - 1), text_length: 13, tool_calls: 0 },
      { ...turn, id: "g1", ts: iso(T0), text_length: 13, tool_calls: 2 },
      { ...turn, id: "g3", ts: iso(T0 + 2), text_length: 0, tool_calls: 0 },
    ]);
  });
});

describe("Codex", () => {
  const inputsOf = (turns) => turns.map(({ input_tokens }) => input_tokens).sort();
  const rollout = lines.compactedRollout(T0 - 9 * DAY);
  const EXPECTED = [1000, 2000, 3000, 4000, 9000];

  /** A fork's file: its own first line, its parent's lines dated anew, and one call of its own. */
  const forkOf = (parent, ts: number, meta: object, inputs: number[]) => [
    codexLine(ts, "session_meta", { timestamp: iso(ts), ...meta }),
    ...parent.map((line) => ({ ...line, timestamp: iso(ts + 1) })),
    codexCount(ts + 9000, inputs),
  ];

  test("a call with both kinds of line counts once, and a compaction's, which has only a record, too", async () => {
    const turn = {
      id: expect.any(String),
      model: "gpt-5",
      provider: "openai",
      route: "cli",
      session: "s1",
      outcome: "unknown",
      cache_read_tokens: 0,
      output_tokens: 50,
    };
    const call = (after: number, input_tokens: number, usd: number) => ({
      ...turn,
      ts: iso(T0 - 9 * DAY + after),
      input_tokens,
      cost_usd: expect.closeTo(usd, 9),
    });
    const counted = { context_window: 258_400 };
    // At $1.25 and $10 a million, and twice that on the priority tier.
    expect(await turnsAfter(rollout)).toEqual([
      { ...call(1000, 1000, 0.00175), ...counted },
      { ...call(2000, 2000, 0.003), ...counted },
      { ...call(5000, 9000, 0.01175), purpose: "compaction" },
      { ...call(6000, 3000, 0.0085), ...counted, service_tier: "priority" },
      { ...call(7000, 4000, 0.011), ...counted, service_tier: "priority" },
    ]);
  });

  test("its calls keep the ids that release 0.1.0 stored them under", async () => {
    const counts = rollout.filter(({ type }) => type !== "token_usage_record");
    for (const file of [rollout, counts]) {
      const ids = (await turnsAfter(file)).slice(0, 2).map(({ id }) => id);
      expect(ids).toEqual(["codex-SZAg6MQSOjEJZ5AD", "codex-3qKGkarN6zIynkCp"]);
    }
  });

  test("also in any batches, with resends", async () => {
    await fc.assert(
      fc.property(batchings(rollout), async (batches) => {
        expect(inputsOf(await turnsIn(await send([...batches, rollout], { file: "one" })))).toEqual(EXPECTED);
      }),
      { seed: 4, numRuns: 8 },
    );
  });

  test("forks, forks of forks and sub-agents made days later add only their own calls, in any order", async () => {
    const inherited = [1000, 2000, 3000, 4000];
    const fork = forkOf(rollout, T0 - 6 * DAY, { id: "s2", forked_from_id: "s1" }, [...inherited, 5000]);
    const second = forkOf(fork, T0 - 3 * DAY, { id: "s3", forked_from_id: "s2" }, [...inherited, 5000, 6000]);
    const source = { subagent: { thread_spawn: { parent_thread_id: "s1" } } };
    const spawned = forkOf(
      rollout.slice(1).filter(({ type }) => type !== "token_usage_record"),
      T0,
      { id: "s4", source },
      [...inherited, 7000],
    );
    await fc.assert(
      fc.property(fc.shuffledSubarray([rollout, fork, second, spawned], { minLength: 4 }), async (files) => {
        const turns = await turnsAfter(...files);
        expect(inputsOf(turns)).toEqual([1000, 2000, 3000, 4000, 5000, 6000, 7000, 9000]);
        const own = [6000, 7000].map((input) => turns.find(({ input_tokens }) => input_tokens === input));
        expect(own).toMatchObject([{ session: "s3" }, { session: "s4", route: "subagent" }]);
      }),
      { seed: 5, numRuns: 6 },
    );
  });
});
