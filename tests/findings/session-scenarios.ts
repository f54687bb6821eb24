import type { Random } from "@/lib/demo/random";
import { MINUTE, SECOND } from "@/lib/time/units";
import { type Fault, fault, type Innocent, innocent } from "./scenario";
import {
  CAP,
  CUT,
  compaction,
  conversations,
  ERROR,
  type Fields,
  healthy,
  type Scenario,
  session,
  spread,
  startup,
  TOOL_CALL,
  times,
  turns,
  WINDOW,
} from "./traffic";

const compacted =
  (before: number, after: number): Scenario =>
  (random, span) => {
    const all = conversations(random, span, 20);
    const events = all.filter((_, index) => index % 6 === 5).map((last) => compaction(last, before, after));
    return [startup(span, { context_window: WINDOW }), ...all, ...events];
  };

const declaring =
  (declared: number, context_window: number): Scenario =>
  (random, span) => [
    startup(span, { context_window: declared }),
    ...turns(random, span, 50, () => ({ context_window })),
  ];

const COLD = { cache_read_tokens: 0 };
const NO_COUNTS = { stop_reason: undefined, input_tokens: undefined, output_tokens: undefined, text_length: undefined };
const RATE_LIMITED = { ...NO_COUNTS, error: "429 Too Many Requests" };

/** One-call prompts of which a third are over `most` tokens. `count` gives the tokens counted and the bytes sent. */
const longPrompts =
  (most: number, count: (tokens: number, random: Random) => Fields): Scenario =>
  (random, span) =>
    turns(random, span, 300, () =>
      count(random.chance(1 / 3) ? random.between(most + 300, 4 * most) : random.between(500, most - 100), random),
    );

const writing = (input_tokens: number): Fields => ({
  ...COLD,
  input_tokens,
  cache_write_tokens: input_tokens - 10,
  request_bytes: undefined,
});

/** The attempts of one user action, ten seconds apart, among other traffic. */
const attempts =
  (calls: readonly Fields[], shared: Fields = {}): Scenario =>
  (random, span) => [
    ...turns(random, span, 3000),
    ...session(
      random,
      span.to - 5 * MINUTE - calls.length * 10 * SECOND,
      calls.map((fields, call) => ({ request_id: "action", attempt: call + 1, ...shared, ...fields })),
    ),
  ];

export const faults: readonly Fault[] = [
  fault(
    "a window smaller than declared",
    "window_mismatch",
    "warning",
    /1,000,000 tokens but runs on 128,000.*common fallback/,
    (random, span) => [startup(span, { context_window: 1_000_000 }), ...turns(random, span, 50)],
  ),
  fault("a mismatch seen only in context readings", "window_mismatch", "warning", /runs on 200,000/, (_, span) => [
    startup(span, { context_window: 1_000_000, model: "gpt-4o" }),
    ...spread(span, 20).map(([ts]) => ({ type: "context", ts, context_tokens: 30_000, context_window: 200_000 })),
  ]),
  fault("a window larger than declared", "window_mismatch", "warning", /overflow errors lie ahead/, (random, span) => [
    startup(span, { context_window: 32_768 }),
    ...turns(random, span, 50),
  ]),
  fault(
    "two windows for one model",
    "window_suspect",
    "warning",
    /writer .* 8,192 tokens, against 128,000 on .*reply/,
    (random, span) => [
      ...turns(random, span, 50),
      ...turns(random, span, 50, () => ({ route: "writer", context_window: 8192 })),
    ],
  ),
  fault(
    "a default far below the catalogue's",
    "window_suspect",
    "warning",
    /8,192 tokens, though the catalogue gives it 128,000/,
    (random, span) => turns(random, span, 80, () => ({ context_window: 8192 })),
  ),
  fault("a prompt clipped by the server", "input_clipped", "critical", /stayed at 4,096 tokens/, (random, span) => [
    ...conversations(random, span, 20),
    ...session(
      random,
      span.to - 5 * MINUTE,
      times(8, (call) => ({ input_tokens: Math.min(4096, 2000 + 1000 * call), request_bytes: 8000 + 4000 * call })),
    ),
  ]),
  fault(
    "a clip that the server logs",
    "input_clipped",
    "critical",
    /2 prompts of up to 6,100 tokens to 2,048/,
    (_, span) =>
      [3000, 6100].map((rejected_tokens) => {
        const ts = span.to - 5 * MINUTE + rejected_tokens;
        return { type: "context", ts, context_window: 2048, context_tokens: 2048, rejected_tokens };
      }),
  ),
  fault(
    "early compaction",
    "compaction_fault",
    "warning",
    /came early, the latest at 30,000 tokens/,
    compacted(30_000, 8000),
  ),
  fault("compaction that frees little", "compaction_fault", "warning", /freed under 10%/, compacted(110_000, 105_000)),
  fault(
    "three compactions in ten turns",
    "compaction_fault",
    "warning",
    /three times within 6 turns/,
    (random, span) => {
      const calls = session(
        random,
        span.to - 5 * MINUTE,
        times(12, () => ({})),
      );
      return [
        ...calls,
        ...calls.filter((_, call) => [2, 5, 8].includes(call)).map((turn) => compaction(turn, 110_000, 60_000)),
      ];
    },
  ),
  fault(
    "a summary that was cut",
    "compaction_fault",
    "warning",
    /1 compaction summary .* was cut off/,
    (random, span) => [
      ...turns(random, span, 50),
      healthy(random, span.to - MINUTE, { ...CUT, purpose: "compaction" }),
    ],
  ),
  fault(
    "sessions that start heavy",
    "request_bloat",
    "warning",
    /20 of 20 sessions .* 31\.3% of the window/,
    (random, span) =>
      conversations(random, span, 20, (_, call) => ({
        input_tokens: 40_000 + call,
        request_bytes: 160_000,
        cache_read_tokens: undefined,
      })),
  ),
  fault(
    "overhead that jumps with a version",
    "request_bloat",
    "warning",
    /10\.0 KB to 30\.0 KB a request in version 2/,
    (random, span) =>
      turns(random, span, 100, (progress) =>
        progress < 0.5 ? { version: "1", overhead_bytes: 10_000 } : { version: "2", overhead_bytes: 30_000 },
      ),
  ),
  fault(
    "requests that grow in one action",
    "request_bloat",
    "info",
    /from 30\.0 KB to 139\.0 KB in 3 calls/,
    (random, span) =>
      session(
        random,
        span.to - MINUTE,
        [29_963, 84_612, 139_008].map((request_bytes) => ({
          request_bytes,
          input_tokens: request_bytes >> 3,
          request_id: "read",
        })),
      ),
  ),
  fault(
    "the same failing request again and again",
    "futile_retry",
    "warning",
    /5,000 tokens 3 times in a row/,
    (random, span) => [
      ...turns(random, span, 50),
      ...times(3, (call) =>
        healthy(random, span.to - MINUTE + call, {
          ...CUT,
          input_tokens: 5000,
          request_id: "again",
          attempt: call + 1,
        }),
      ),
    ],
  ),
  fault(
    "a session that never stops calling tools",
    "runaway_session",
    "warning",
    /made 80 tool calls .* with no final reply/,
    (random, span) => [
      ...conversations(random, span, 20, (_, call) => call < 3 && TOOL_CALL),
      ...session(
        random,
        span.to - 14 * MINUTE,
        times(80, () => TOOL_CALL),
      ),
    ],
  ),
  fault(
    "a session that costs far more than its peers",
    "runaway_session",
    "critical",
    /made 30 calls for \$7\.\d\d with no final reply/,
    (random, span) => [
      ...conversations(random, span, 20),
      ...session(
        random,
        span.to - 6 * MINUTE,
        times(30, (call) => ({ ...TOOL_CALL, input_tokens: call === 0 ? 9000 : 100_000 + call })),
      ),
    ],
  ),
  fault(
    "a cache that a release broke",
    "cache_collapse",
    "warning",
    /fell from [89]\d.* to 0% in version 2/,
    (random, span) =>
      conversations(random, span, 100, (progress) =>
        progress < 0.6 ? { version: "1" } : { version: "2", cache_read_tokens: 0 },
      ),
  ),
  fault(
    "a cache that little more than halved",
    "cache_collapse",
    "warning",
    /fell from [89]\d.* to [34]\d/,
    (random, span) =>
      conversations(random, span, 100, (progress, call) => progress > 0.6 && call > 0 && { cache_read_tokens: 2700 }),
  ),
  fault(
    "one-call prompts clipped by the server",
    "input_clipped",
    "critical",
    /stayed at 2,048 tokens in \d+ calls/,
    longPrompts(2048, (tokens) => ({ input_tokens: Math.min(2048, tokens), request_bytes: 4 * tokens })),
  ),
  fault(
    "prompts that are all clipped",
    "input_clipped",
    "critical",
    /stayed at 4,095 tokens in 60 calls/,
    (random, span) =>
      turns(random, span, 60, () => ({ input_tokens: 4095, request_bytes: random.between(30_000, 90_000) })),
  ),
  fault(
    "a cache that is written and never read",
    "cache_collapse",
    "warning",
    /prompt cache and read none back/,
    (random, span) => conversations(random, span, 40, (_, call) => writing(22_000 + 100 * call)),
  ),
  fault(
    "the same with no sessions",
    "cache_collapse",
    "warning",
    /wrote 6,597,000 tokens to the prompt cache/,
    (random, span) => turns(random, span, 300, () => writing(22_000)),
  ),
  fault(
    "a loop of errors that carry no counts",
    "futile_retry",
    "warning",
    /tried 4 times in a row over 30 s /,
    attempts(times(4, () => ({ ...NO_COUNTS, error: "invalid tool schema" }))),
  ),
  fault(
    "a loop that names a new action each time",
    "futile_retry",
    "warning",
    /tried 12 times in a row/,
    (random, span) => [
      ...turns(random, span, 3000),
      ...times(12, (call) =>
        healthy(random, span.from + call * 20 * MINUTE, {
          ...NO_COUNTS,
          error: "invalid tool schema",
          session: "stuck",
          request_id: `wake-${call}`,
        }),
      ),
    ],
  ),
];

export const innocents: readonly Innocent[] = [
  innocent(
    "prompts that the client trims",
    "input_clipped",
    longPrompts(2048, (tokens, random) => {
      const input_tokens = Math.min(2048, tokens);
      return { input_tokens, request_bytes: Math.round((input_tokens * random.between(30, 50)) / 10) };
    }),
  ),
  innocent("images of a fixed price in tokens", "input_clipped", (random, span) =>
    turns(random, span, 300, () => ({ input_tokens: 1105, request_bytes: random.between(100_000, 2_000_000) })),
  ),
  innocent("prompts that happen to be round", "input_clipped", (random, span) =>
    turns(random, span, 3000, () => ({
      input_tokens: random.between(2020, 2070),
      request_bytes: random.between(4000, 16_000),
    })),
  ),
  innocent("a cache that is written and then read", "cache_collapse", (random, span) =>
    conversations(random, span, 60, (_, call) => ({ cache_write_tokens: call === 0 ? 3900 : 300 })),
  ),
  innocent("one-call sessions that write the cache", "cache_collapse", (random, span) =>
    turns(random, span, 300, () => ({ ...writing(22_000), session: random.id("ses") })),
  ),
  innocent("writes too far apart to be read", "cache_collapse", (random, span) =>
    turns(random, span, 30, () => writing(22_000)),
  ),
  innocent("a sender that logs writes but not reads", "cache_collapse", (random, span) =>
    conversations(random, span, 40, (_, call) => ({ ...writing(22_000 + 100 * call), cache_read_tokens: undefined })),
  ),
  innocent("a summariser whose sessions are one large call", "request_bloat", (random, span) =>
    turns(random, span, 100, () => ({ session: random.id("ses"), input_tokens: random.between(48_000, 49_000) })),
  ),
  innocent("sessions that move to another model midway", "request_bloat", (random, span) =>
    conversations(
      random,
      span,
      20,
      (_, call) => call > 2 && { ...COLD, model: "gpt-4o-mini", input_tokens: 40_000 + call, request_bytes: undefined },
    ),
  ),
  innocent(
    "an action that is rate-limited and then succeeds",
    "futile_retry",
    attempts([...times(4, () => RATE_LIMITED), {}]),
  ),
  innocent(
    "the same with sizes and no session",
    "futile_retry",
    attempts([...times(4, () => RATE_LIMITED), {}], { request_bytes: 9000, session: undefined }),
  ),
  innocent(
    "three actions that each fail once",
    "futile_retry",
    attempts(times(3, (call) => ({ ...NO_COUNTS, error: "500 internal", request_id: `action-${call}`, attempt: 1 }))),
  ),
  innocent("reserved headroom", "window_mismatch", declaring(272_000, 258_400)),
  innocent("a binary million", "window_mismatch", declaring(1_000_000, 1_048_576)),
  innocent("uncached input that stays flat", "input_clipped", (random, span) => conversations(random, span, 40)),
  innocent("a like request sent three times", "input_clipped", (random, span) =>
    conversations(random, span, 40, () => ({ input_tokens: 5000, request_bytes: 20_000, cache_read_tokens: 0 })),
  ),
  innocent("compaction near the window", "compaction_fault", (random, span) => {
    const calls = session(
      random,
      span.from,
      times(70, () => ({})),
    );
    const events = calls.filter((_, call) => call % 20 === 19).map((turn) => compaction(turn, 110_000, 30_000));
    return [startup(span, { context_window: WINDOW }), ...calls, ...events];
  }),
  innocent("a long session that began before the range", "request_bloat", (random, span) =>
    session(
      random,
      span.from - 5 * MINUTE,
      times(60, (call) => ({ input_tokens: 4000 + 1500 * call })),
    ),
  ),
  innocent("retries that raise the cap", "futile_retry", (random, span) => [
    ...turns(random, span, 2000),
    ...[1, 2, 4].map((factor) =>
      healthy(random, span.from + factor, {
        ...CUT,
        request_id: "up",
        attempt: factor,
        input_tokens: 5000,
        max_output_tokens: factor * CAP,
        output_tokens: factor * CAP,
      }),
    ),
  ]),
  innocent("like failures with successes between", "futile_retry", (random, span) =>
    session(
      random,
      span.from,
      times(20, (call) => ({ input_tokens: 800, ...(call % 4 === 0 && ERROR) })),
    ),
  ),
  innocent("a long session of many answered actions", "runaway_session", (random, span) => [
    ...conversations(random, span, 20),
    ...session(
      random,
      span.from,
      times(200, (call) => (call % 5 < 4 ? TOOL_CALL : {})),
    ),
  ]),
  innocent("a rush of first turns", "cache_collapse", (random, span) => [
    ...conversations(random, span, 60),
    ...turns(random, { from: (span.from + span.to) / 2, to: span.to }, 900, () => ({
      ...COLD,
      session: random.id("ses"),
    })),
  ]),
  innocent("turns after compactions", "cache_collapse", (random, span) =>
    conversations(
      random,
      span,
      100,
      (progress, call) =>
        progress > 0.5 && call > 1 && { ...COLD, input_tokens: 3000 - 500 * call, request_bytes: undefined },
    ),
  ),
  innocent("turns after model switches", "cache_collapse", (random, span) =>
    conversations(
      random,
      span,
      100,
      (progress, call) => progress > 0.5 && call > 1 && { ...COLD, model: call % 2 ? "gpt-4o" : "gpt-4o-mini" },
    ),
  ),
  innocent("turns after idle gaps", "cache_collapse", (random, span) => {
    const middle = (span.from + span.to) / 2;
    const slow = spread({ from: middle, to: span.to - 60 * MINUTE }, 100).flatMap(([start]) =>
      session(
        random,
        start,
        times(6, (call) => ({ ...COLD, input_tokens: 5000 + 500 * call, ts: start + call * 10 * MINUTE })),
      ),
    );
    return [...conversations(random, span, 60), ...slow];
  }),
];
