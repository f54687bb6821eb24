import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { Verdict } from "@/components/ui/verdict";
import { NoTurns } from "@/components/view/no-turns";
import type { View } from "@/components/view/view";
import { needsAttention } from "@/lib/findings/grouping";
import type { Problem } from "@/lib/findings/types";
import { completeness } from "@/lib/queries/completeness";
import { counted, listed } from "@/lib/text/figures";

const MOST_SERVICES_NAMED = 4;

function servicesOf(problems: readonly Problem[]): string {
  const services = [...new Set(problems.flatMap(({ head }) => head.place.service ?? []))];
  const rest = services.length - (MOST_SERVICES_NAMED - 1);
  return listed(rest > 1 ? [...services.slice(0, MOST_SERVICES_NAMED - 1), counted(rest, "other service")] : services);
}

async function nothingOpen(view: View, problems: readonly Problem[]): Promise<ReactNode> {
  const { total } = await completeness(view.data, view.selection);
  if (!total) return <NoTurns view={view} />;
  const sources = <TextLink href="/sources">See what each service sends</TextLink>;
  if (total.with_stop_reason === 0) {
    return (
      <Verdict tone="blind" detail={sources}>
        No turn {view.period} has a stop reason, so Turnlog cannot tell whether replies are being cut.
      </Verdict>
    );
  }
  const serious = problems.filter(({ severity }) => severity !== "info");
  const muted = serious.filter((problem) => problem.muted && problem.state !== "resolved").length;
  const resolved = serious.length - muted;
  const blind = problems.filter(({ head }) => head.kind === "blind_spot" && head.state !== "resolved" && !head.mute);
  const asides = [
    resolved > 0 && `${counted(resolved, "problem has", "problems have")} resolved`,
    muted > 0 && `${counted(muted, "problem is", "problems are")} muted`,
  ].filter((words) => words !== false);
  const detail = blind.length > 0 && (
    <>
      Turnlog cannot see all of {servicesOf(blind)}. {sources}
    </>
  );
  return (
    <Verdict tone={muted > 0 ? "info" : "good"} detail={detail}>
      Nothing needs attention in {counted(total.turns, "turn")} {view.period}
      {asides.length > 0 && `; ${listed(asides)}`}.
    </Verdict>
  );
}

/** The sentence that the overview and the list of findings open with. */
export async function problemsVerdict(view: View, problems: readonly Problem[]): Promise<ReactNode> {
  const open = problems.filter(needsAttention);
  const critical = open.filter(({ severity }) => severity === "critical");
  if (open.length === 0) return nothingOpen(view, problems);
  const warnings = open.length - critical.length;
  const parts = [
    critical.length > 0 && `${counted(critical.length, "critical problem")} on ${servicesOf(critical)}`,
    warnings > 0 && `${counted(warnings, "warning")}${critical.length > 0 ? "" : ` on ${servicesOf(open)}`}`,
  ].filter((words) => words !== false);
  const stale = view.span.to >= view.now && !open.some((problem) => problem.live);
  return (
    <Verdict
      tone={critical.length > 0 ? "critical" : "warning"}
      detail={stale && "Nothing has shown in the last 15 minutes, but healthy traffic has not yet proved a recovery."}
    >
      {view.period.replace(/^./, (first) => first.toUpperCase())}, Turnlog found {parts.join(", and ")}.
    </Verdict>
  );
}
