import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { QuietLink } from "@/components/ui/link";
import { type Column, Table } from "@/components/ui/table";
import type { Tone } from "@/components/ui/tone";
import type { View } from "@/components/view/view";
import { MEASURES } from "@/lib/compare/measures";
import type { ComparedMeasure, NamedComparison, Verdict } from "@/lib/compare/types";
import { describeChange, figureDetail, figureText, findEvidence, isKnown, topicsText } from "@/lib/compare/wording";
import { counted, UNKNOWN } from "@/lib/text/figures";
import { linkSide } from "./links";
import { nameSides } from "./wording";

const TONES: Record<Verdict, Tone | undefined> = {
  worse: "critical",
  better: "good",
  same: undefined,
  unclear: "blind",
};

function WithDetail({ detail, children }: { detail: string | undefined; children: ReactNode }): ReactNode {
  return (
    <>
      {children}
      <div className="text-muted text-xs max-md:not-print:hidden">{detail}</div>
    </>
  );
}

export function MeasureTable({ view, comparison }: { view: View; comparison: NamedComparison }): ReactNode {
  const { measures } = comparison;
  const headers = nameSides(comparison);
  const sideColumn = (side: "a" | "b"): Column<ComparedMeasure> => ({
    header: headers[side],
    numeric: true,
    cell: ({ name, unit, [side]: figure }) => (
      <WithDetail detail={figureDetail(unit, figure)}>
        <QuietLink href={Boolean(figure.value) && linkSide(view, comparison[side], ...findEvidence(name))}>
          {figureText(unit, figure)}
        </QuietLink>
      </WithDetail>
    ),
  });
  const columns: Column<ComparedMeasure>[] = [
    { header: "Measure", cell: ({ name }) => MEASURES[name].label },
    sideColumn("a"),
    sideColumn("b"),
    {
      header: "Change, route by route",
      numeric: true,
      wide: true,
      cell: (measure) => {
        const change = describeChange(measure);
        return <WithDetail detail={change?.detail}>{change?.text ?? UNKNOWN}</WithDetail>;
      },
    },
    {
      header: "Verdict",
      numeric: true,
      cell: ({ verdict, worse_on }) => (
        <WithDetail detail={worse_on.length > 0 ? `on ${counted(worse_on.length, "route")}` : undefined}>
          <Badge tone={TONES[verdict]}>{verdict}</Badge>
        </WithDetail>
      ),
    },
  ];
  const { known = [], unknown = [] } = Object.groupBy(measures, (measure) => (isKnown(measure) ? "known" : "unknown"));
  const unseen = unknown
    .map(({ name }) => name)
    .filter((name) => !known.some((other) => MEASURES[other.name].topic === MEASURES[name].topic));
  return (
    <Card
      title="Every measure"
      note="Worse means beyond chance and large enough to matter. The change allows for the mix of routes, so it may not be the gap between the two figures. Ranges are 95% intervals."
    >
      <Table label="Measures" columns={columns} rows={known} keyOf={({ name }) => name} />
      {unseen.length > 0 && <p className="text-muted">Not known on either side: {topicsText(unseen)}.</p>}
    </Card>
  );
}
