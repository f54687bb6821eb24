import type { ReactNode } from "react";
import type { Tone } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import { KIND_NAMES } from "@/lib/findings/kinds";
import type { Finding } from "@/lib/findings/types";
import type { Mismatch } from "@/lib/queries/sessions/mismatch";
import type { Session } from "@/lib/queries/sessions/session";
import { DELIVERED_OUTCOMES } from "@/lib/records/outcome";
import { bytes, count, counted } from "@/lib/text/figures";
import { costText } from "@/lib/text/spend";
import { duration, fullTime } from "@/lib/text/times";

/** Requests that grow by this factor are worth the verdict's mention. */
const NOTABLE_GROWTH = 2;

/** What is most worth knowing, as the end of a sentence. */
function headline(session: Session, mismatch: Mismatch | undefined): [Tone, string] {
  const { turns, broken_turns, outcomes, first_request_bytes: first, largest_request_bytes: largest } = session;
  if (broken_turns > 0)
    return ["warning", `${count(broken_turns)} of them ${broken_turns === 1 ? "was" : "were"} cut off or empty`];
  if (mismatch) {
    const which = mismatch.calls < turns + session.readings ? `${count(mismatch.calls)} of them` : "it";
    return [
      "warning",
      `${which} ran on a window of ${count(mismatch.runtime)} where ${count(mismatch.declared)} was declared`,
    ];
  }
  if (first && largest && largest >= NOTABLE_GROWTH * first)
    return ["info", `its requests grew from ${bytes(first)} to ${bytes(largest)}`];
  if (outcomes.unknown === turns) return ["blind", "no stop reason shows how its calls ended"];
  const undelivered = DELIVERED_OUTCOMES.reduce((left, outcome) => left - outcomes[outcome], turns);
  if (undelivered > 0) return ["info", `${count(undelivered)} of them ended in neither a whole reply nor a tool call`];
  if (outcomes.tool_call === turns && turns > 1) return ["info", "none of them was a final reply"];
  return ["good", "none was cut off or empty"];
}

interface Props {
  session: Session;
  mismatch: Mismatch | undefined;
  /** Worst first. */
  findings: readonly Finding[];
  tz: string;
}

/** A finding outranks the session's own figures, unless it is a note and they say more. */
function judge({ session, mismatch, findings }: Props): [Tone, string] {
  const [own, [worst]] = [headline(session, mismatch), findings];
  if (!worst || (worst.severity === "info" && own[0] !== "good")) return own;
  const fault = `it has ${findings.length > 1 ? `${count(findings.length)} findings, the worst` : "a finding"}: ${KIND_NAMES[worst.kind].toLowerCase()}`;
  return [worst.severity, own[0] === "warning" ? `${own[1]}; ${fault}` : fault];
}

export function SessionVerdict(props: Props): ReactNode {
  const { session, tz } = props;
  const { turns, readings, actions, first_seen, last_seen } = session;
  const [tone, news] = judge(props);
  const made = turns > 0 ? `made ${counted(turns, "call")}` : `logged ${counted(readings, "context reading")}`;
  const served = actions ? ` for ${counted(actions, "user action")}` : "";
  const length = Date.parse(last_seen) - Date.parse(first_seen);
  const cost = session.cost_usd === null ? "None of its calls is priced." : `It cost ${costText(session)}.`;
  const detail = (
    <>
      Session <bdi className="font-medium text-ink">{session.session}</bdi> of <bdi>{session.service}</bdi> began at{" "}
      {fullTime(first_seen, tz)} {tz}
      {length > 0 && ` and lasted ${duration(length)}`}. {turns > 0 && cost}
    </>
  );
  return (
    <Verdict tone={tone} detail={detail}>
      This session {made}
      {served}, and {news}.
    </Verdict>
  );
}
