import clsx from "clsx";
import type { ReactNode } from "react";
import { LengthHistogram } from "@/components/charts/length-histogram";
import { TimeChart } from "@/components/charts/time-chart";
import { outcomeColor } from "@/components/ui/badge";
import { QuietLink } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import { Table } from "@/components/ui/table";
import { TONES, ToneIcon } from "@/components/ui/tone";
import type { Block, Cell, Moment, Paragraph } from "@/lib/incidents/report/report";
import { counted } from "@/lib/text/figures";

function CellText({ text, detail, href }: Cell): ReactNode {
  return (
    <>
      <QuietLink href={href}>{text}</QuietLink>
      {detail && <span className="block whitespace-normal text-muted text-xs">{detail}</span>}
    </>
  );
}

function Text({ text, style }: Paragraph): ReactNode {
  if (!style || style === "aside")
    return <p className={clsx("wrap-anywhere max-w-4xl", style && "text-muted text-xs")}>{text}</p>;
  return (
    <p className={clsx("wrap-anywhere flex gap-2 rounded-lg border px-3 py-2 font-medium", TONES[style].tint)}>
      <ToneIcon tone={style} className="mt-0.5" />
      {text}
    </p>
  );
}

function Captioned({ caption, children }: { caption: string; children: ReactNode }): ReactNode {
  return (
    <div className="mt-1 min-w-0 space-y-1">
      <h3 className="font-medium">{caption}</h3>
      {children}
    </div>
  );
}

function MomentRow({ moment, action }: { moment: Moment; action: ReactNode }): ReactNode {
  const { time, label, tone } = moment;
  return (
    <li className="relative flex flex-wrap gap-x-4 border-l pb-3 pl-4 last:border-transparent last:pb-0">
      <span
        className={clsx(
          "absolute top-1.5 -left-[4.5px] size-2 rounded-full bg-current",
          tone ? TONES[tone].text : "text-edge",
        )}
      />
      <span className="text-muted tabular-nums">{time}</span>
      <span className={clsx("w-32 font-medium", tone && TONES[tone].text)}>{label}</span>
      <div className="wrap-anywhere min-w-0 flex-1 basis-64">
        <CellText {...moment} />
      </div>
      {action}
    </li>
  );
}

interface BlockProps {
  block: Block;
  /** What to offer beside a note. */
  noteAction?: (noteId: string) => ReactNode;
}

/** Lays out one block of a report. It words nothing. */
export function ReportBlock({ block, noteAction }: BlockProps): ReactNode {
  switch (block.type) {
    case "paragraph":
      return <Text {...block} />;
    case "figures":
      return (
        <Stats>
          {block.figures.map(({ text, ...figure }) => (
            <Stat key={figure.label} value={text} {...figure} />
          ))}
        </Stats>
      );
    case "list":
      return (
        <ul className="max-w-4xl space-y-2.5">
          {[...block.items.entries()].map(([order, { tone, text, href, detail }]) => (
            <li key={order} className="wrap-anywhere flex gap-2">
              {tone && <ToneIcon tone={tone} className="mt-0.5" />}
              <p>
                <QuietLink href={href}>{text}</QuietLink>
                <span className="block text-muted">{detail}</span>
              </p>
            </li>
          ))}
        </ul>
      );
    case "table":
      return (
        <Captioned caption={block.caption}>
          <Table
            label={block.caption}
            rows={[...block.rows.entries()]}
            keyOf={([order]) => String(order)}
            columns={block.headers.map((header, column) => ({
              header,
              numeric: column >= block.firstNumeric,
              cell: ([, row]) => <CellText {...(row[column] as Cell)} />,
            }))}
          />
        </Captioned>
      );
    case "timeline":
      return (
        <ol className="ml-1">
          {[...block.moments.entries()].map(([order, moment]) => (
            <MomentRow
              key={moment.noteId ?? order}
              moment={moment}
              action={moment.noteId && noteAction?.(moment.noteId)}
            />
          ))}
        </ol>
      );
    case "rates":
      return (
        <Captioned caption={block.caption}>
          <TimeChart
            label={block.caption}
            axis={block.axis}
            unit="percent"
            blind={`no ${block.among ?? "judged turn"}s`}
            zoom={false}
            series={block.series.map(({ outcome, values }) => ({
              label: outcome,
              color: outcomeColor(outcome),
              values,
            }))}
            notes={block.judged.map((turns) => `of ${counted(turns, block.among ?? "judged turn")}`)}
          />
        </Captioned>
      );
    case "lengths":
      return (
        <Captioned caption={block.caption}>
          <LengthHistogram bars={block.bars} caps={block.caps} turnsHref={block.href} />
        </Captioned>
      );
  }
}
