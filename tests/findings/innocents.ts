import type { Kind } from "@/lib/findings/kinds";
import { DAY, MINUTE } from "@/lib/time/units";
import {
  CAP,
  CUT,
  compaction,
  conversations,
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

export interface Innocent {
  name: string;
  /** The kind that it must not raise, even as a note. */
  looksLike: Kind;
  records: Scenario;
}

const innocent = (name: string, looksLike: Kind, records: Scenario): Innocent => ({ name, looksLike, records });

const often =
  (fields: Fields, all: Fields = {}): Scenario =>
  (random, span) =>
    turns(random, span, 400, () => ({ ...all, ...(random.chance(0.3) && fields) }));

const declaring =
  (declared: number, context_window: number): Scenario =>
  (random, span) => [
    startup(span, { context_window: declared }),
    ...turns(random, span, 50, () => ({ context_window })),
  ];

const BLANK = { text_length: 0, output_tokens: 0 };
const COLD = { cache_read_tokens: 0 };
const ERROR = { stop_reason: "error", error: "503 overloaded", output_tokens: 0 };

export const INNOCENTS: readonly Innocent[] = [
  innocent("a probe with a cap of 1", "truncation", often({ ...CUT, max_output_tokens: 1, output_tokens: 1 })),
  innocent("three cuts among ten", "truncation", (random, span) =>
    turns(random, span, 10, (progress) => progress < 0.25 && CUT),
  ),
  innocent("one cut in a thousand", "truncation", (random, span) =>
    turns(random, span, 3000, () => random.chance(0.001) && { ...CUT, billing: "paid" }),
  ),
  innocent("tool calls", "empty_replies", often(TOOL_CALL)),
  innocent("embeddings", "empty_replies", often({ ...BLANK, purpose: "embedding" })),
  innocent("refusals", "empty_replies", often({ ...BLANK, stop_reason: "refusal" })),
  innocent("aborts by the user", "empty_replies", often({ ...BLANK, stop_reason: "cancelled" })),
  innocent("replies that just fit", "hidden_cap", often({ output_tokens: CAP - 1 })),
  innocent("47 of 48 tokens", "hidden_cap", often({ output_tokens: 47 }, { max_output_tokens: 48, output_tokens: 20 })),
  innocent("output above the cap from server-side tools", "hidden_cap", (random, span) =>
    turns(random, span, 400, () => random.chance(0.3) && { output_tokens: random.between(CAP + 2, 2 * CAP) }),
  ),
  innocent("a cap that the provider rounds", "cap_not_applied", (random, span) => [
    startup(span, { max_output_tokens: CAP }),
    ...turns(
      random,
      span,
      3000,
      (progress) => Math.round(progress * 3000) % 300 === 0 && { ...CUT, output_tokens: CAP - 16 },
    ),
  ]),
  innocent("a sender that logs no cap anywhere", "cap_not_applied", (random, span) => [
    startup(span, { max_output_tokens: CAP }),
    ...turns(random, span, 200, () => ({ max_output_tokens: undefined, route: random.pick(["a", "b"]) })),
  ]),
  innocent("a template of one length", "hidden_cap", often({}, { output_tokens: 312 })),
  innocent("a canned reply that is often the longest for a while", "hidden_cap", (random, span) =>
    turns(random, span, 600, () => ({
      output_tokens: random.chance(0.2)
        ? 400
        : random.chance(0.01)
          ? random.between(401, 900)
          : random.between(50, 300),
    })),
  ),
  innocent("a few templates", "hidden_cap", (random, span) =>
    turns(random, span, 400, () => ({ output_tokens: random.pick([120, 300, 512]) })),
  ),
  innocent("lengths spread evenly up to a limit", "hidden_cap", (random, span) =>
    turns(random, span, 2000, () => ({ output_tokens: random.between(300, 360) })),
  ),
  innocent("reserved headroom", "window_mismatch", declaring(272_000, 258_400)),
  innocent("a binary million", "window_mismatch", declaring(1_000_000, 1_048_576)),
  innocent(
    "an overflow past the window",
    "upstream_smaller",
    often({ ...ERROR, error: "prompt is too long", input_tokens: WINDOW + 500 }),
  ),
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
  innocent("the morning's rise in free turns", "free_cost_rise", (random, span) =>
    [0, DAY].flatMap((ago) => {
      const [from, to] = [span.from - ago, span.to - ago];
      const free = (): Fields => ({ billing: "free" });
      return [
        ...turns(random, { from: 2 * from - to, to: from }, 100, free),
        ...turns(random, { from, to }, 500, free),
      ];
    }),
  ),
  innocent("a source that never reports stop reasons", "truncation", often({}, { stop_reason: undefined })),
  innocent("an import that ends", "blind_spot", (random, span) =>
    turns(random, { ...span, to: (span.from + span.to) / 2 }, 600),
  ),
];
