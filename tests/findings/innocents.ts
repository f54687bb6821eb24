import { type Innocent, innocent } from "./scenario";
import * as sessions from "./session-scenarios";
import * as spend from "./spend-scenarios";
import {
  BLANK,
  CAP,
  CUT,
  EMPTY,
  ERROR,
  type Fields,
  healthy,
  oneIn,
  REFUSED,
  retried,
  type Scenario,
  SUSPECT,
  startup,
  TOOL_CALL,
  times,
  turns,
  WINDOW,
} from "./traffic";

const often =
  (fields: Fields, all: Fields = {}): Scenario =>
  (random, span) =>
    turns(random, span, 400, () => ({ ...all, ...(random.chance(0.3) && fields) }));

const FIXED_LENGTHS = [75, 101, 139, 150, 182, 207, 244, 268, 290, 333, 371, 420];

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
  innocent("an overflow past the window", "upstream_smaller", (random, span) =>
    turns(
      random,
      span,
      400,
      (progress) => oneIn(40, 400, progress) && { ...ERROR, error: "prompt is too long", input_tokens: WINDOW + 500 },
    ),
  ),
  innocent("a source that never reports stop reasons", "truncation", often({}, { stop_reason: undefined })),
  innocent("a dozen fixed lengths", "hidden_cap", (random, span) =>
    turns(random, span, 800, () => ({ output_tokens: random.pick(FIXED_LENGTHS) })),
  ),
  innocent("a hundred fixed lengths", "hidden_cap", (random, span) =>
    turns(random, span, 1500, () => ({ output_tokens: 7 * random.between(1, 100) })),
  ),
  innocent("fixed replies that differ by a token or two", "hidden_cap", (random, span) =>
    turns(random, span, 1500, () => ({ output_tokens: random.pick(FIXED_LENGTHS) + random.between(0, 2) })),
  ),
  innocent("a steady trickle of errors", "errors", (random, span) =>
    turns(random, span, 1500, () => random.chance(0.02) && ERROR),
  ),
  innocent("a new trickle of errors that retries make good", "errors", (random, span) =>
    retried(
      random,
      turns(random, span, 4000, (progress) => progress > 0.6 && oneIn(50, 4000, progress) && ERROR),
      (turn) => turn.error,
      [{}],
    ),
  ),
  innocent("one action that is refused eight times and then served", "errors", (random, span) => [
    ...turns(random, span, 600),
    ...times(9, (call) =>
      healthy(random, span.to - 5000 + call, {
        request_id: "again",
        user: "u-1",
        attempt: call + 1,
        ...(call < 8 && ERROR),
      }),
    ),
  ]),
  innocent("a rush of aborts", "errors", (random, span) =>
    turns(
      random,
      span,
      600,
      (progress) => progress > 0.7 && { ...BLANK, stop_reason: "cancelled", error: "client closed the request" },
    ),
  ),
  innocent("probes that fail", "errors", (random, span) =>
    turns(random, span, 600, (progress) => progress > 0.7 && { ...ERROR, purpose: "probe" }),
  ),
  innocent("a route that has always refused", "refusals", often(REFUSED)),
  innocent("more traffic on a route that has always refused", "refusals", (random, span) =>
    turns(
      random,
      span,
      1500,
      (progress) =>
        random.chance(progress > 0.7 ? 0.8 : 0.1) && { route: "moderate", ...(random.chance(0.3) && REFUSED) },
    ),
  ),
  innocent("strays of every sort over many routes", "truncation", (random, span) =>
    turns(random, span, 2000, () => ({
      route: `chat-${random.between(1, 300)}`,
      ...(random.chance(0.003) && random.pick<Fields>([CUT, EMPTY, SUSPECT, ERROR, ERROR, REFUSED])),
    })),
  ),
  ...sessions.innocents,
  ...spend.innocents,
];
