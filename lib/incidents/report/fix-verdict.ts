import { brokenShare, failureShare } from "@/lib/queries/fault-shares";
import { FEWEST_TURNS, type Proportion, trendOf } from "@/lib/statistics/proportions";
import { counted } from "@/lib/text/figures";
import type { Figures } from "../figures";
import type { Period } from "../period";
import { FAILURE_WORDS } from "./failures";
import type { Tone } from "./report";
import { outOf, rateText, traitText } from "./wording";

type Fix = NonNullable<Figures["fix"]>;

/** A fix that leaves more than this part of the fault has only helped. */
const LEFT_BY_A_FIX = 0.1;

export const suspectShare = ({ outcomes }: Period): Proportion => ({
  part: outcomes.judged_outcomes.suspect,
  whole: outcomes.judged,
});
export const undeliveredShare = ({ outcomes, recovery }: Period): Proportion => ({
  part: recovery.undelivered,
  whole: outcomes.judged,
});

interface Fault {
  name: string;
  of(period: Period): Proportion;
  /** The part of it that reached users. */
  felt?(period: Period): Proportion;
}

const BROKEN: Fault = { name: "broken replies", of: ({ outcomes }) => brokenShare(outcomes), felt: undeliveredShare };
const FAULTS: readonly Fault[] = [
  BROKEN,
  { name: "replies that stop at the cap", of: suspectShare },
  { name: "mismatched windows", of: ({ windows }) => windows.mismatched },
];

const rateOf = ({ part, whole }: Proportion): number => (whole === 0 ? 0 : part / whole);

/** The fault that was commonest before the fix, or failing any, after it. */
function mainFault({ before, after, failures }: Fix): Fault {
  const failing = failures.map(
    (outcome): Fault => ({
      name: `${FAILURE_WORDS[outcome].one}s`,
      of: ({ outcomes }) => failureShare(outcomes, outcome),
    }),
  );
  const worstIn = (period: Period): Fault | undefined =>
    [...FAULTS, ...failing]
      .filter(({ of }) => of(period).part > 0)
      .sort((a, b) => rateOf(b.of(period)) - rateOf(a.of(period)))[0];
  return worstIn(before) ?? worstIn(after) ?? BROKEN;
}

interface Judgement {
  tone: Tone;
  text: string;
}

function judgeFall({ before, after, trait }: Fix, fault: Fault, move: string): Judgement {
  const atRisk = fault === BROKEN && trait && before.at_risk && after.at_risk && trendOf(before.at_risk, after.at_risk);
  if (trait && after.at_risk && atRisk && atRisk !== "fell") {
    const among = `with ${traitText(trait)}, which were the ones at risk`;
    return atRisk === "too_few"
      ? {
          tone: "blind",
          text: `Too few turns to tell: ${move}, but only ${counted(after.at_risk.whole, "turn")} came ${among}.`,
        }
      : { tone: "warning", text: `The fix did not work: ${move} only because fewer turns came ${among}.` };
  }
  const felt = fault.felt ?? fault.of;
  const left = felt(after);
  const rescued = left.part < fault.of(after).part ? `, and after retries ${rateText(left)} went undelivered` : "";
  if (rateOf(left) <= LEFT_BY_A_FIX * rateOf(fault.of(before)))
    return { tone: "good", text: `The fix worked: ${move}${rescued}.` };
  return { tone: "warning", text: `The fix helped, but did not end it: ${move}${rescued}.` };
}

/** Answers "did the fix work?" in one sentence. */
export function judgeFix(fix: Fix): Judgement {
  const fault = mainFault(fix);
  const [was, is] = [fault.of(fix.before), fault.of(fix.after)];
  const fromTo = `from ${rateText(was)} to ${rateText(is)}`;
  const trend = trendOf(was, is);
  if (trend === "rose") return { tone: "critical", text: `The fix made it worse: ${fault.name} rose ${fromTo}.` };
  if (trend === "fell") return judgeFall(fix, fault, `${fault.name} fell ${fromTo}`);
  if (trend === "too_few") {
    const needed =
      Math.min(was.whole, is.whole) < FEWEST_TURNS ? ` It takes at least ${FEWEST_TURNS} on each side.` : "";
    return {
      tone: "blind",
      text: `Too few turns to tell whether the fix worked: ${fault.name} were ${outOf(was)} before it and ${outOf(is)} after.${needed}`,
    };
  }
  if (was.part === 0)
    return {
      tone: "info",
      text: "No reply broke and no window mismatched before the fix, so the rates cannot show whether it worked.",
    };
  if (fault.felt && trendOf(fault.felt(fix.before), fault.felt(fix.after)) === "fell") {
    const felt = `from ${rateText(fault.felt(fix.before))} to ${rateText(fault.felt(fix.after))}`;
    return {
      tone: "warning",
      text: `Retries now hide the fault: undelivered replies fell ${felt}, but ${fault.name} only went ${fromTo}.`,
    };
  }
  return { tone: "critical", text: `The fix did not work: ${fault.name} went ${fromTo}, which is no clear change.` };
}
