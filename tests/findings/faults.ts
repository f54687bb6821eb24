import type { Kind, Severity } from "@/lib/findings/kinds";
import { DAY, MINUTE } from "@/lib/time/units";
import {
  CAP,
  CUT,
  CUT_SHORT,
  compaction,
  conversations,
  EMPTY,
  type Fields,
  healthy,
  type Scenario,
  STARVED,
  SUSPECT,
  session,
  spread,
  startup,
  TOOL_CALL,
  times,
  turns,
  WINDOW,
} from "./traffic";

export interface Fault {
  name: string;
  /** Of the head of its one problem, unless `under` names another head. */
  kind: Kind;
  under?: Kind;
  severity: Severity;
  /** Found in the title and advice. */
  says: RegExp;
  records: Scenario;
}

function fault(name: string, kind: Kind, severity: Severity, says: RegExp, records: Scenario, under?: Kind): Fault {
  return { name, kind, severity, says, records, under };
}

/** One turn in ten has these fields. */
const often =
  (fields: Fields, all: Fields = {}): Scenario =>
  (random, span) =>
    turns(random, span, 600, () => ({ ...all, ...(random.chance(0.1) && fields) }));

const cutAtTotal =
  (total: number, all: Fields): Scenario =>
  (random, span) =>
    turns(random, span, 600, () => {
      const output_tokens = random.between(50, 1500);
      return { ...all, ...(random.chance(0.1) && { ...CUT, output_tokens, input_tokens: total - output_tokens }) };
    });

const overflow = (input_tokens: number): Fields => ({
  stop_reason: "error",
  error: "prompt is too long",
  input_tokens,
  output_tokens: 0,
});
const NO_CAP = { max_output_tokens: undefined };

const compacted =
  (before: number, after: number): Scenario =>
  (random, span) => {
    const all = conversations(random, span, 20);
    const events = all.filter((_, index) => index % 6 === 5).map((last) => compaction(last, before, after));
    return [startup(span, { context_window: WINDOW }), ...all, ...events];
  };

const freeTurns =
  (later: Fields, laterCount = 400): Scenario =>
  (random, span) => {
    const before = { from: 2 * span.from - span.to, to: span.from };
    return [
      ...turns(random, before, 400, () => ({ billing: "free" })),
      ...turns(random, span, laterCount, () => ({ billing: "free", ...later })),
    ];
  };

export const FAULTS: readonly Fault[] = [
  fault("replies cut at the cap", "truncation", "critical", /at the cap of 2,000 tokens.*Raise the cap/, often(CUT)),
  fault(
    "replies cut by the window",
    "truncation",
    "critical",
    /full context window.*cap is not the problem/,
    cutAtTotal(WINDOW, {}),
  ),
  fault(
    "replies cut at one total",
    "truncation",
    "critical",
    /reached 8,192 tokens.*cap is not the problem/,
    cutAtTotal(8192, { context_window: undefined }),
  ),
  fault(
    "a looping model",
    "truncation",
    "critical",
    /probably looping/,
    often({ ...CUT, output_tokens: 32_000 }, { max_output_tokens: 32_000 }),
  ),
  fault(
    "cuts below the threshold but far above the past",
    "truncation",
    "warning",
    /0\.4% of replies/,
    (random, span) => [
      ...turns(random, { from: span.from - DAY, to: span.from }, 6000),
      ...turns(random, span, 5000, (progress) => Math.round(progress * 5000) % 250 === 0 && CUT),
    ],
  ),
  fault("cuts that a retry makes good", "truncation", "warning", /Retries are hiding/, (random, span) =>
    often(CUT, { billing: "paid" })(random, span).flatMap((turn) => {
      const shared = { request_id: turn.id, billing: "paid" };
      const retry = healthy(random, turn.ts + 1, { ...shared, attempt: 2, max_output_tokens: 2 * CAP });
      return turn.stop_reason === "length" ? [{ ...turn, ...shared }, retry] : [turn];
    }),
  ),
  fault(
    "starved turns",
    "reasoning_starvation",
    "critical",
    /reasoning used up the cap of 2,000.*Raise it/,
    often(STARVED),
  ),
  fault(
    "turns that starve under two caps",
    "reasoning_starvation",
    "critical",
    /2,000 and 8,000.*Lower the reasoning effort/,
    (random, span) =>
      turns(random, span, 600, (progress) => {
        const cap = progress < 0.5 ? CAP : 8000;
        return {
          max_output_tokens: cap,
          ...(random.chance(0.1) && { ...STARVED, output_tokens: cap, reasoning_tokens: cap }),
        };
      }),
  ),
  fault(
    "empty replies that spent tokens",
    "empty_replies",
    "critical",
    /6,572 output tokens.*higher cap will not help/,
    often({ ...EMPTY, output_tokens: 6572 }, { max_output_tokens: 16_000 }),
  ),
  fault(
    "empty replies that spent none",
    "empty_replies",
    "critical",
    /stopped at once/,
    often({ ...EMPTY, output_tokens: 2 }),
  ),
  fault("cuts reported as complete", "hidden_cap", "critical", /exactly at the cap of 2,000/, often(SUSPECT)),
  fault(
    "a ceiling that is not the cap",
    "hidden_cap",
    "critical",
    /exactly 1,337 tokens.*cap sent is 2,000/,
    often({ output_tokens: 1337 }),
  ),
  fault("a ceiling that began mid-range", "hidden_cap", "critical", /exactly 512 tokens/, (random, span) =>
    turns(random, span, 900, (progress) => progress > 0.5 && { output_tokens: Math.min(512, random.around(300, 0.6)) }),
  ),
  fault(
    "cuts below the cap sent",
    "cap_not_applied",
    "critical",
    /sends a cap of 2,000 tokens, but .* cut at 1,024/,
    often(CUT_SHORT),
  ),
  fault(
    "cuts below the declared cap",
    "cap_not_applied",
    "critical",
    /a cap of 2,000, though 16,384 tokens are declared/,
    (random, span) => [startup(span, { max_output_tokens: 16_384 }), ...often(CUT)(random, span)],
  ),
  fault(
    "a route that drops the cap",
    "cap_not_applied",
    "warning",
    /gateway sent no cap.*as cli does/,
    (random, span) => [
      startup(span, { max_output_tokens: CAP }),
      ...turns(random, span, 100, () => ({ route: "cli" })),
      ...turns(random, span, 100, () => ({ route: "gateway", ...NO_CAP })),
    ],
  ),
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
  fault(
    "overflows inside the window",
    "upstream_smaller",
    "critical",
    /serves a smaller one.*smallest refused was 70,000/,
    often(overflow(70_000)),
  ),
  fault(
    "overflows from input plus cap",
    "upstream_smaller",
    "critical",
    /plus the cap of 32,000 passes the window/,
    often(overflow(100_000), { max_output_tokens: 32_000 }),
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
    "broken replies that were paid for",
    "paid_broken",
    "critical",
    /\d+ users paid for \d+ broken replies.*refund list/,
    often(CUT, { billing: "paid" }),
    "truncation",
  ),
  fault(
    "free turns that grew",
    "free_cost_rise",
    "warning",
    /A free turn .* times as much.*Turns have grown/,
    freeTurns({ input_tokens: 9000 }),
  ),
  fault(
    "free turns on a dearer model",
    "free_cost_rise",
    "warning",
    /Each token costs more/,
    freeTurns({ model: "claude-opus-4-1", context_window: 200_000 }),
  ),
  fault(
    "four times as many free turns",
    "free_cost_rise",
    "warning",
    /in the period before.*More free turns/,
    freeTurns({}, 1600),
  ),
  fault(
    "stop reasons that no longer come",
    "blind_spot",
    "warning",
    /no stop reason.*used to send them/,
    (random, span) => turns(random, span, 200, (progress) => progress > 0.5 && { stop_reason: undefined }),
  ),
  fault("a model with no price", "blind_spot", "info", /are unpriced.*Add a price for home-made/, (random, span) =>
    turns(random, span, 50, () => ({ model: "home-made" })),
  ),
];
