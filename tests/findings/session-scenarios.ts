import { MINUTE } from "@/lib/time/units";
import { type Fault, fault, type Innocent, innocent } from "./scenario";
import {
  CAP,
  CUT,
  compaction,
  conversations,
  ERROR,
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
];

export const innocents: readonly Innocent[] = [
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
