import type { Cause, Fault } from "@/lib/queries/findings/faults";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { count, listed, percent } from "@/lib/text/figures";
import type { Activity } from "./facts";
import { commonest, sumOf } from "./rates";
import type { Thresholds } from "./thresholds";

/** Servers count a few tokens of their own, so totals this close are one. */
const SAME_TOTAL = 16;

/** From this share of the output on, reasoning is why a reply did not fit. */
const MOSTLY_REASONING = 0.5;

export function cutsOf(activity: Activity): Fault[] {
  return activity.faults.filter((fault) => CUT_OUTCOMES.includes(fault.outcome));
}

/** The one sum of input and output at which most of these turns were cut, though their outputs differ. */
export function constantTotal(cuts: readonly Fault[]): number | undefined {
  const totalOf = ({ totals: [low, high] }: Fault): number =>
    high - low <= SAME_TOTAL ? Math.round(high / SAME_TOTAL) : 0;
  const total = commonest(cuts, totalOf);
  const all = cuts.reduce((turns, cut) => turns + cut.turns, 0);
  if (!total?.value || total.turns < 0.6 * all) return undefined;
  const alike = cuts.filter((cut) => totalOf(cut) === total.value);
  return alike.some((cut) => cut.outputs_vary || cut.output !== alike[0]?.output) ? alike[0]?.totals[1] : undefined;
}

/** The length at which most of these were cut, or else "up to" the longest. */
export function describeLength(cuts: readonly Fault[]): { tokens: number; text: string } {
  const usual = commonest(cuts, (cut) => (cut.one_length ? cut.output : 0));
  if (usual?.value && 2 * usual.turns > sumOf(cuts, (cut) => cut.turns))
    return { tokens: usual.value, text: count(usual.value) };
  const tokens = cuts.reduce((most, cut) => Math.max(most, cut.longest), 0);
  return { tokens, text: `up to ${count(tokens)}` };
}

export interface Diagnosis {
  cause: Cause | "total" | "loop";
  /** Ends the sentence "replies were cut off". */
  where: string;
  advice: string;
  cap: number;
}

/** Whether the sender already tries such turns again. */
export function areRetried(faults: readonly Fault[]): boolean {
  return faults.some((fault) => fault.recovered > 0 || fault.retries > 0 || fault.undelivered < fault.turns);
}

/** The limit that cut most of these turns, and what to do about that. */
export function findLimit(cuts: readonly Fault[], thresholds: Thresholds): Diagnosis {
  const cause = commonest(cuts, (cut) => cut.cause)?.value ?? "unknown";
  const alike = cuts.filter((cut) => cut.cause === cause);
  const usual = (name: "cap" | "output" | "runtime"): number => commonest(alike, (cut) => cut[name])?.value ?? 0;
  const [cap, output, runtime] = [usual("cap"), usual("output"), usual("runtime")];
  const total = cause === "short" || cause === "uncapped" ? constantTotal(alike) : undefined;
  const said = (cause: Diagnosis["cause"], where: string, advice: string): Diagnosis => ({ cause, where, advice, cap });
  const loop = "Read a few of the replies, then fix the prompt or add a repetition penalty or a stop sequence.";

  if (total) {
    return said(
      "total",
      ` where input plus output reached ${count(total)} tokens`,
      `The cap is not the problem: the server holds ${count(total)} tokens in all. Raise its context length, or send less input.`,
    );
  }
  if (cause === "window") {
    return said(
      cause,
      ` by a full context window${runtime ? ` of ${count(runtime)} tokens` : ""}`,
      "The cap is not the problem: the input leaves no room for the reply. Compact earlier, send less, or use a model with a larger window.",
    );
  }
  if (cause === "nothing") {
    return said(
      cause,
      " before a single token",
      "The model wrote nothing, so the cap is not the problem. Either the input leaves no room in the server's window, or the server or gateway failed and gave this stop reason: check its log.",
    );
  }
  if (cause === "repetition") {
    return said("loop", " for repeating themselves", `The model is looping, and a higher cap will not help. ${loop}`);
  }
  if (cause !== "unknown" && (cause === "cap" ? cap : output) >= thresholds.looping_cap) {
    return said(
      "loop",
      ` at ${count(cause === "cap" ? cap : output)} tokens`,
      `At that length the model is probably looping, and a higher cap would only cost more. ${loop}`,
    );
  }
  if (cause === "cap") {
    return said(
      cause,
      ` at the cap of ${count(cap)} tokens`,
      `Raise the cap of ${count(cap)} tokens${areRetried(alike) ? "" : ", or retry once with a higher one when a reply is cut"}.`,
    );
  }
  const length = describeLength(alike);
  if (cause === "short") {
    return said(
      cause,
      ` at ${length.text} tokens, below their cap of ${count(cap)}`,
      "Raising the cap will not help, since a lower limit applies on the way. Check the gateway, the SDK and the model's own output limit.",
    );
  }
  if (cause === "uncapped") {
    return said(
      cause,
      ` at ${length.text} tokens with no cap sent`,
      `With no cap in the request, a default applies. Send a cap above ${count(length.tokens)} tokens, or log max_output_tokens if one is sent.`,
    );
  }
  const hasInput = alike.some((cut) => cut.totals[1] > 0);
  const missing = ["output_tokens", ...(hasInput ? [] : ["input_tokens"]), ...(cap ? [] : ["max_output_tokens"])];
  return said(cause, "", `Log ${listed(missing)}, so that Turnlog can tell the cap from the window.`);
}

/** The same, and what reasoning had to do with it. */
export function diagnose(cuts: readonly Fault[], thresholds: Thresholds): Diagnosis {
  const limit = findLimit(cuts, thresholds);
  const share = sumOf(cuts, (cut) => cut.reasoning_sum) / sumOf(cuts, (cut) => cut.output_sum);
  if (!(share >= MOSTLY_REASONING && share <= 1)) return limit;
  return {
    ...limit,
    where: `${limit.where}, after reasoning took ${percent(share)} of the output`,
    advice: `${limit.advice} Reasoning draws on the same budget as the reply, so a lower effort leaves more for it.`,
  };
}
