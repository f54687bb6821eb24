import { brokenShare } from "@/lib/queries/fault-shares";
import { entriesOf } from "@/lib/records/dimensions";
import { count } from "@/lib/text/figures";
import { duration, fullTime } from "@/lib/text/times";
import type { Figures } from "../figures";
import { causeSection } from "./cause";
import { failureSentence } from "./failures";
import { fixSection } from "./fix";
import { judgeFix } from "./fix-verdict";
import { impactSection, owedSentence, unbrokenSentence } from "./impact";
import { limitsSection } from "./limits";
import { present, type Report, type Section } from "./report";
import { timelineSection } from "./timeline";
import { outOf, rateText, spanText, usersText } from "./wording";

type Verdict = Pick<Report, "tone" | "verdict">;

/** What went wrong with turns, the commonest first. */
function listHarms(figures: Figures): Verdict[] {
  const { outcomes, impact, failures } = figures;
  const broken = brokenShare(outcomes);
  const users = impact.users > 0 ? `, affecting ${usersText(impact)}` : "";
  const harms = [
    {
      turns: broken.part,
      isFelt: impact.undelivered_turns > 0,
      verdict: `${outOf(broken)} replies (${rateText(broken)}) came back cut off or empty${users}.`,
    },
    ...failures
      .filter(({ stands_out }) => stands_out)
      .map((each) => ({
        turns: each.turns,
        isFelt: each.outcome === "error" && each.lost_actions > 0,
        verdict: failureSentence(figures, each),
      })),
  ].filter(({ turns }) => turns > 0);
  const tone = harms.some(({ isFelt }) => isFelt) ? "critical" : "warning";
  return harms.sort((a, b) => b.turns - a.turns).map(({ verdict }) => ({ tone, verdict }));
}

/** For a range in which no turn came to harm. */
function judgeOtherwise({ outcomes, windows, findings }: Figures): Verdict {
  if (windows.mismatched.part > 0) {
    return {
      tone: "warning",
      verdict: `${outOf(windows.mismatched)} turns ran with a context window other than the one declared.`,
    };
  }
  if (findings[0]) return { tone: findings[0].severity, verdict: findings[0].title };
  if (outcomes.turns === 0) return { tone: "blind", verdict: "No turn was logged in this range with these filters." };
  if (outcomes.judged === 0) {
    return {
      tone: "blind",
      verdict: `No turn of ${count(outcomes.turns)} can be judged, so it is not known whether replies broke.`,
    };
  }
  return { tone: "good", verdict: unbrokenSentence(outcomes) };
}

/** Who froze it, as which revision. */
export interface Stamp {
  number: number;
  by: string;
}

function aboutOf({ incident, span, as_of }: Figures, stamp: Stamp | undefined): Report["about"] {
  const { tz, to, fixed_at, filters } = incident;
  const scope = entriesOf(filters).map(
    ([name, values]) => `${name} ${values.map((value) => value || "(none)").join(" or ")}`,
  );
  const asOf = fullTime(as_of, tz);
  return present<Report["about"][number]>([
    [
      "Range",
      `${spanText(span, tz)} ${tz} (${duration(span.to - span.from)}${to === null && !fixed_at ? ", still going on" : ""})`,
    ],
    ["Scope", scope.join(", ") || "all services"],
    fixed_at && ["Fixed", fullTime(fixed_at, tz)],
    [
      "Status",
      stamp
        ? `Revision ${stamp.number}, frozen ${asOf} by ${stamp.by}`
        : `Draft as of ${asOf}; its figures can still change`,
    ],
  ]);
}

function summarySection({ incident }: Figures): Section | false {
  const lines = present(incident.summary.split("\n").map((line) => line.trim()));
  return (
    lines.length > 0 && {
      id: "summary",
      heading: "What happened",
      blocks: lines.map((text) => ({ type: "paragraph", text })),
    }
  );
}

/** The one place where a postmortem is worded. Without a `stamp` it is a draft. */
export function writeReport(figures: Figures, stamp?: Stamp): Report {
  const { id, title } = figures.incident;
  const [main = judgeOtherwise(figures), ...lesser] = listHarms(figures);
  return {
    title,
    href: `/incidents/${id}?revision=${stamp?.number ?? "draft"}`,
    ...main,
    detail: present([
      ...lesser.map(({ verdict }) => verdict),
      owedSentence(figures.impact),
      figures.fix && judgeFix(figures.fix).text,
    ]).join(" "),
    about: aboutOf(figures, stamp),
    sections: present([
      summarySection(figures),
      impactSection(figures),
      causeSection(figures),
      timelineSection(figures),
      fixSection(figures),
      limitsSection(figures),
    ]),
  };
}
