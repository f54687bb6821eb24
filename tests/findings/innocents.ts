import { type Innocent, innocent } from "./scenario";
import * as sessions from "./session-scenarios";
import * as spend from "./spend-scenarios";
import { BLANK, CAP, CUT, ERROR, type Fields, type Scenario, startup, TOOL_CALL, turns, WINDOW } from "./traffic";

const often =
  (fields: Fields, all: Fields = {}): Scenario =>
  (random, span) =>
    turns(random, span, 400, () => ({ ...all, ...(random.chance(0.3) && fields) }));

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
  innocent(
    "an overflow past the window",
    "upstream_smaller",
    often({ ...ERROR, error: "prompt is too long", input_tokens: WINDOW + 500 }),
  ),
  innocent("a source that never reports stop reasons", "truncation", often({}, { stop_reason: undefined })),
  ...sessions.innocents,
  ...spend.innocents,
];
