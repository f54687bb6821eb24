import type { ReactNode } from "react";
import { LengthHistogram } from "@/components/charts/length-histogram";
import { Card, Nothing } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { Facts } from "@/components/ui/facts";
import { QuietLink } from "@/components/ui/link";
import type { View } from "@/components/view/view";
import type { OutputLengths } from "@/lib/queries/output-lengths";
import { CUT_OUTCOMES } from "@/lib/records/outcome";
import { count, percent } from "@/lib/text/figures";
import { judgedAs } from "./rates";

const TITLE = "How long were the replies?";

function Reasoning({ reasoning_share: all, reasoning_share_of_cut: ofCut }: OutputLengths): ReactNode {
  if (all === null)
    return (
      <span className="text-muted">
        Send <Code>reasoning_tokens</Code> to see how much of the cap goes on thinking.
      </span>
    );
  if (ofCut === null) return `${percent(all)} of output tokens`;
  return (
    <>
      <strong className="font-semibold">{percent(ofCut)}</strong> of the cut turns' output, against {percent(all)}{" "}
      overall
    </>
  );
}

export function LengthsCard({
  view,
  lengths,
  className,
}: {
  view: View;
  lengths: OutputLengths;
  className?: string;
}): ReactNode {
  if (lengths.turns === 0) {
    return (
      <Card title={TITLE} className={className}>
        <Nothing>
          Send <Code>output_tokens</Code> to see where replies pile up.
        </Nothing>
      </Card>
    );
  }
  const caps = lengths.caps.map(({ cap, turns, cut, longest }): [string, ReactNode] => [
    cap === null ? "No cap sent" : `Cap ${count(cap)}`,
    <>
      <QuietLink
        href={
          cut > 0 &&
          cap !== null &&
          view.link("/turns", { ...judgedAs(...CUT_OUTCOMES), max_output_tokens: String(cap) })
        }
      >
        {count(cut)} of {count(turns)} cut
      </QuietLink>
      <span className="text-muted">; the longest had {count(longest)} tokens</span>
    </>,
  ]);
  return (
    <Card
      title={TITLE}
      note="Judged turns by output tokens. A wall of cut turns marks the cap that stopped them."
      className={className}
    >
      <LengthHistogram
        bars={lengths.bars}
        caps={lengths.caps.flatMap(({ cap }) => cap ?? [])}
        turnsHref={view.link("/turns", { only: "judged" })}
      />
      <Facts facts={[...caps, ["Reasoning", Reasoning(lengths)]]} />
    </Card>
  );
}
