import type { ReactNode } from "react";
import { Code } from "@/components/ui/code";
import type { Tone } from "@/components/ui/tone";
import { Verdict } from "@/components/ui/verdict";
import { groupName } from "@/components/view/group-columns";
import type { Breakdown } from "@/lib/queries/breakdown";
import type { Recovery } from "@/lib/queries/recovery";
import type { TruncationFigures } from "@/lib/queries/truncation";
import { count, counted, percent } from "@/lib/text/figures";

export function cutTurns({ judged_outcomes }: TruncationFigures): number {
  return judged_outcomes.truncated + judged_outcomes.starved;
}

interface VerdictProps {
  figures: Breakdown<TruncationFigures>;
  fate: Recovery;
  period: string;
  /** The rate below which a few cut replies are ordinary. */
  usualRate: number;
}

function toneOf({ figures: { total, rows }, fate, usualRate }: VerdictProps): Tone {
  if (fate.broken === 0) return total.judged_outcomes.suspect > 0 ? "info" : "good";
  const notable = [total, ...rows].some((row) => cutTurns(row) >= 5 && (row.truncation_rate ?? 0) > usualRate);
  if (!notable) return "info";
  return fate.undelivered > 0 ? "critical" : "warning";
}

export function TruncationVerdict(props: VerdictProps): ReactNode {
  const {
    figures: { total, rows },
    fate,
    period,
  } = props;
  if (total.judged === 0) {
    const detail = (
      <>
        A turn is judged when it has a <Code>stop_reason</Code> that Turnlog knows, ran to its end, and is not a probe
        or an embedding.
      </>
    );
    return (
      <Verdict tone="blind" detail={detail}>
        Turnlog cannot tell whether replies were cut: of {counted(total.turns, "turn")} {period}, none can be judged.
      </Verdict>
    );
  }

  const cut = cutTurns(total);
  const { empty, suspect } = total.judged_outcomes;
  const [worst] = rows.toSorted((a, b) => cutTurns(b) - cutTurns(a));
  const detail = [
    cut > 0 &&
      worst &&
      rows.length > 1 &&
      `${groupName(worst.group)} has the most: ${count(cutTurns(worst))}, or ${percent(worst.truncation_rate)} of its replies.`,
    empty > 0 && `${counted(empty, "reply", "replies")} came back empty.`,
    suspect > 0 && `${count(suspect)} stopped exactly at the cap without saying so.`,
    fate.recovered > 0 && `A retry made good ${count(fate.recovered)} of the ${count(fate.broken)} broken.`,
  ].filter(Boolean);
  return (
    <Verdict tone={toneOf(props)} detail={detail.join(" ")}>
      {cut === 0
        ? `No reply was cut off ${period}, out of ${count(total.judged)}.`
        : `${percent(total.truncation_rate)} of replies were cut off ${period}: ${count(cut)} of ${count(total.judged)}.`}
    </Verdict>
  );
}
