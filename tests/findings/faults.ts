import type { Random } from "@/lib/demo/random";
import { DAY } from "@/lib/time/units";
import { type Fault, fault } from "./scenario";
import * as sessions from "./session-scenarios";
import * as spend from "./spend-scenarios";
import {
  BLANK,
  CAP,
  CUT,
  CUT_SHORT,
  EMPTY,
  ERROR,
  type Fields,
  healthy,
  oneIn,
  REFUSED,
  retried,
  type Scenario,
  STARVED,
  SUSPECT,
  startup,
  turns,
  WINDOW,
} from "./traffic";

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

/** Two turns on each of 600 routes, of which one in 25 has these fields from `since` on. */
const thinly =
  (fields: Fields, since = 0): Scenario =>
  (random, span) =>
    turns(random, span, 1200, (progress) => ({
      route: `chat-${Math.round(progress * 1200) >> 1}`,
      ...(progress >= since && oneIn(25, 1200, progress) && fields),
    }));

/** Healthy at first. In the last quarter, one turn in `step` has these fields. */
const lately =
  (step: number, fields: (random: Random) => Fields): Scenario =>
  (random, span) =>
    turns(random, span, 2000, (progress) => progress >= 0.75 && oneIn(step, 2000, progress) && fields(random));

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
      ...turns(random, { from: span.from - DAY / 4, to: span.from }, 6000),
      ...turns(random, span, 5000, (progress) => Math.round(progress * 5000) % 250 === 0 && CUT),
    ],
  ),
  fault("cuts that a retry makes good", "truncation", "warning", /Retries are hiding/, (random, span) =>
    often(CUT, { billing: "paid" })(random, span).flatMap((turn) => {
      const shared = { request_id: turn.id, user: turn.user, billing: "paid" };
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
  fault(
    "broken replies that were paid for",
    "paid_broken",
    "critical",
    /\d+ users paid for \d+ broken replies.*refund list/,
    often(CUT, { billing: "paid" }),
    "truncation",
  ),
  fault(
    "cuts after reasoning took the cap",
    "truncation",
    "critical",
    /reasoning took 98% of the output.*lower effort/,
    often({ ...CUT, reasoning_tokens: 1960 }),
  ),
  fault(
    "blank cuts that spent no token",
    "truncation",
    "critical",
    /^(?!.*reasoning).*before a single token/i,
    often({ ...BLANK, stop_reason: "length" }),
  ),
  fault(
    "cuts that give no output tokens",
    "truncation",
    "critical",
    /Log output_tokens, so that/,
    often({ ...CUT, output_tokens: undefined }),
  ),
  fault(
    "actions cut on every attempt",
    "truncation",
    "critical",
    /^(?!.*(hiding|retry)).*Raise the cap/,
    (random, span) =>
      retried(
        random,
        turns(random, span, 1200, (progress) => oneIn(120, 1200, progress) && CUT),
        (turn) => turn.stop_reason === "length",
        [CUT, CUT],
      ),
  ),
  fault(
    "cuts spread over routes",
    "truncation",
    "critical",
    /\(48 of 1,200\).*spread thinly over 48 routes/,
    thinly(CUT),
  ),
  fault("starved turns spread over routes", "reasoning_starvation", "critical", /spread thinly/, thinly(STARVED)),
  fault("empty replies spread over routes", "empty_replies", "critical", /spread thinly/, thinly(EMPTY)),
  fault("unreported cuts spread over routes", "hidden_cap", "critical", /spread thinly/, thinly(SUSPECT)),
  fault("short cuts spread over routes", "cap_not_applied", "critical", /spread thinly/, thinly(CUT_SHORT)),
  fault(
    "paid cuts spread over routes",
    "paid_broken",
    "critical",
    /paid for 48 broken replies/,
    thinly({ ...CUT, billing: "paid" }),
    "truncation",
  ),
  fault("errors spread over routes", "errors", "critical", /spread thinly/, thinly(ERROR, 0.7)),
  fault("refusals spread over routes", "refusals", "warning", /spread thinly/, thinly(REFUSED, 0.7)),
  fault(
    "an outage whose errors hold ids",
    "errors",
    "critical",
    /failed, all with “Error code: 529 - overloaded, retry in … \(…, …\)”.*check its status/,
    lately(2, (random) => ({
      ...ERROR,
      error: `Error code: 529 - overloaded, retry in ${random.between(400, 599)}ms (req_${random.pick(["AbCd", "xYz"])}, ${random.between(1, 9)}.5)`,
    })),
  ),
  fault(
    "errors of two statuses",
    "errors",
    "critical",
    /\d+ of them with “429 busy”.*limits the rate/,
    lately(2, (random) => ({ ...ERROR, error: random.chance(0.7) ? "429 busy" : "503 busy" })),
  ),
  fault("errors with no past", "errors", "critical", /25% of calls/, (random, span) =>
    turns(random, span, 400, (progress) => oneIn(4, 400, progress) && ERROR),
  ),
  fault(
    "errors below the threshold but far above the past",
    "errors",
    "critical",
    /under the threshold of 10%, but over 2 times its own past rate of 0%/,
    lately(20, () => ERROR),
  ),
  fault(
    "an outage that retries hide",
    "errors",
    "warning",
    /^(?!.*(No retry|you pay)).*Retries are hiding/,
    (random, span) => retried(random, lately(3, () => ERROR)(random, span), (turn) => turn.error, [{}]),
  ),
  fault(
    "failing embeddings",
    "errors",
    "critical",
    /503 overloaded/,
    lately(2, () => ({ ...ERROR, purpose: "embedding" })),
  ),
  fault(
    "overflows past the window",
    "errors",
    "critical",
    /prompt is too long.*Compact earlier/,
    lately(3, () => overflow(WINDOW + 500)),
  ),
  fault(
    "a wave of refusals",
    "refusals",
    "warning",
    /refused or filtered.*over 2 times its own past/,
    lately(5, () => REFUSED),
  ),
  fault(
    "cuts of many lengths with no cap sent",
    "truncation",
    "critical",
    /at up to 690 tokens with no cap sent/,
    (random, span) =>
      turns(random, span, 600, (progress) => ({
        max_output_tokens: undefined,
        ...(oneIn(10, 600, progress) && { ...CUT, output_tokens: 100 + Math.round(600 * progress) }),
      })),
  ),
  ...sessions.faults,
  ...spend.faults,
];
