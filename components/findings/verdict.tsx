import type { ReactNode } from "react";
import { judgedAs } from "@/components/truncation/rates";
import { TextLink } from "@/components/ui/link";
import type { Tone } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import type { Changes } from "@/components/view/address";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { needsAttention } from "@/lib/findings/grouping";
import { findHighRate, type HighRate } from "@/lib/findings/high-rate";
import { withoutOutcome } from "@/lib/findings/problems";
import { readThresholds } from "@/lib/findings/thresholds";
import type { Problem } from "@/lib/findings/types";
import { completeness } from "@/lib/queries/completeness";
import { truncation } from "@/lib/queries/truncation";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { counted, listed, percent } from "@/lib/text/figures";
import { AsOf, DoubtNotice, DoubtSequel, type Shown } from "./freshness";
import { FAILED_CALLS } from "./links";

const MOST_SERVICES_NAMED = 4;

const RATES: Record<HighRate["name"], { words: string; turns: Changes }> = {
  error_rate: { words: "of calls failed", turns: FAILED_CALLS },
  truncation_rate: { words: "of replies were cut", turns: judgedAs(...CUT_OUTCOMES) },
  empty_rate: { words: "of replies were empty", turns: judgedAs("empty") },
};

interface Said {
  tone: Tone;
  sentence: string;
  detail?: ReactNode;
}

function nameServices(problems: readonly Problem[]): string {
  const pressing = problems.flatMap(({ places }) => places.filter(({ state }) => state !== "resolved"));
  const services = [...new Set(pressing.flatMap(({ place }) => place.service ?? "several services"))];
  const rest = services.length - (MOST_SERVICES_NAMED - 1);
  return listed(rest > 1 ? [...services.slice(0, MOST_SERVICES_NAMED - 1), counted(rest, "other service")] : services);
}

/** Undefined where there are no turns to speak of. */
async function sayNothingOpen(view: View, { problems, doubt }: Shown): Promise<Said | undefined> {
  const [{ total, services }, rates, thresholds] = await Promise.all([
    completeness(view.data, view.selection),
    truncation(view.data, withoutOutcome(view.selection), { groupBy: [], limit: 1 }),
    readThresholds(view.app.settings),
  ]);
  if (!total) return undefined;
  const turns = `${counted(total.turns, "turn")} ${view.period}`;
  if (doubt) {
    const detail = (
      <>
        Nothing that needs attention has been found so far in {turns}. <DoubtSequel view={view} doubt={doubt} />
      </>
    );
    return { tone: "blind", sentence: `${doubt.words}.`, detail };
  }

  const serious = problems.filter(({ severity }) => severity !== "info");
  const high = findHighRate(rates.total, services, thresholds);
  const highWords = high && `${percent(high.rate)} ${RATES[high.name].words}`;
  const highDetail = high && (
    <>
      The threshold is {percent(high.threshold)}.{" "}
      <TextLink href={view.link("/turns", RATES[high.name].turns)}>See the turns</TextLink>
    </>
  );
  if (high && serious.length === 0) {
    return {
      tone: "warning",
      sentence: `${highWords} ${view.period}, though no one place stands out.`,
      detail: highDetail,
    };
  }
  const sources = <TextLink href="/sources">See what each service sends</TextLink>;
  if (total.with_stop_reason === 0) {
    const sentence = `No turn ${view.period} has a stop reason, so Turnlog cannot tell whether replies are being cut.`;
    return { tone: "blind", sentence, detail: sources };
  }

  const muted = serious.filter((problem) => problem.muted && problem.state !== "resolved").length;
  const resolved = serious.length - muted;
  const blind = problems.filter(({ head }) => head.kind === "blind_spot" && head.state !== "resolved" && !head.mute);
  const asides = [
    resolved > 0 && `${counted(resolved, "problem has", "problems have")} resolved`,
    muted > 0 && `${counted(muted, "problem is", "problems are")} muted`,
  ].filter((words) => words !== false);
  return {
    tone: muted > 0 || high ? "info" : "good",
    sentence: `Nothing needs attention in ${turns}${asides.length > 0 ? `; ${listed(asides)}` : ""}.`,
    detail: (
      <>
        {high && (
          <p>
            Over the whole range, {highWords}. {highDetail}
          </p>
        )}
        {blind.length > 0 && (
          <p>
            Turnlog cannot see all of {nameServices(blind)}. {sources}
          </p>
        )}
      </>
    ),
  };
}

function sayOpen(view: View, open: readonly Problem[], { doubt }: Shown): Said {
  const critical = open.filter(({ severity }) => severity === "critical");
  const warnings = open.length - critical.length;
  const parts = [
    critical.length > 0 && `${counted(critical.length, "critical problem")} on ${nameServices(critical)}`,
    warnings > 0 && `${counted(warnings, "warning")}${critical.length > 0 ? "" : ` on ${nameServices(open)}`}`,
  ].filter((words) => words !== false);
  const stale = !doubt && view.span.to >= view.now && !open.some((problem) => problem.live);
  return {
    tone: critical.length > 0 ? "critical" : "warning",
    sentence: `${view.period.replace(/^./, (first) => first.toUpperCase())}, Turnlog found ${parts.join(", and ")}.`,
    detail: stale && "Nothing has shown in the last 15 minutes, but healthy traffic has not yet proved a recovery.",
  };
}

/** The sentence that the overview and the list of findings open with. */
export async function problemsVerdict(view: View, shown: Shown): Promise<ReactNode> {
  const open = shown.problems.filter(needsAttention);
  const said = open.length > 0 ? sayOpen(view, open, shown) : await sayNothingOpen(view, shown);
  if (!said) return <NoTurns view={view} />;
  const detail = (
    <div className="space-y-1">
      <div className="empty:hidden">{said.detail}</div>
      <AsOf view={view} asOf={shown.asOf} />
    </div>
  );
  return (
    <>
      <Verdict tone={said.tone} detail={detail}>
        {said.sentence}
      </Verdict>
      {open.length > 0 && <DoubtNotice view={view} doubt={shown.doubt} />}
    </>
  );
}
