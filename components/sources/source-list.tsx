import type { ReactNode } from "react";
import { Sparkline } from "@/components/charts/sparkline";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { QuietLink, TextLink } from "@/components/ui/link";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { Verdict } from "@/components/ui/verdict";
import { RATE_MINUTES, type Source } from "@/lib/sources/sources";
import { count, counted } from "@/lib/text/figures";
import { ago, duration } from "@/lib/text/times";
import { DAY } from "@/lib/time/units";
import { formatsOf, hasNewUnmatched, rateOf, sourceHref, turnsHref } from "./parts";

const UNMATCHED = 1.5;

/** Rejections come first, by their share, then what was not read or matched. A service with no records at all may simply call no model. */
function lossOf(source: Source): number {
  const { accepted, rejected, unread_paths, skipped_billing } = source;
  if (rejected > 0) return 2 + rejected / (accepted + rejected);
  if (unread_paths.length > 0 || skipped_billing) return 2;
  return hasNewUnmatched(source) ? UNMATCHED : Number(accepted === 0);
}

function describeLoss({ accepted, skipped, rejected, unread_paths, skipped_billing, billing }: Source): string {
  if (skipped_billing && rejected === 0) return "sends lines that look like billing records, and they are skipped.";
  if (accepted === 0) return `sent ${counted(skipped + rejected, "line")}, and Turnlog found no record to store.`;
  if (rejected + unread_paths.length === 0)
    return `sent ${counted(billing.unmatched, "billing record")} that matched no turn.`;
  if (rejected === 0) return "sends token counts that are not read, so its tokens and cost come out too low.";
  return `had ${count(rejected)} of ${counted(accepted + rejected, "record")} rejected.`;
}

function ListVerdict({ sources }: { sources: readonly Source[] }): ReactNode {
  const [worst] = sources;
  if (!worst) {
    return (
      <Verdict
        tone="blind"
        detail="Connect an app or a shipper, or paste a line of your log to see how it would be read."
      >
        Nothing has been sent yet.
      </Verdict>
    );
  }
  const troubled = sources.filter((source) => lossOf(source) > 0).length;
  if (troubled === 0) {
    const latest = Math.max(...sources.map(({ last_seen }) => Date.parse(last_seen)));
    if (Date.now() - latest > DAY) {
      return <Verdict tone="blind">Nothing has arrived for {duration(Date.now() - latest)}.</Verdict>;
    }
    return (
      <Verdict
        tone="good"
        detail={`The latest line came ${ago(latest, Date.now())}. Open a service to see which fields it leaves out.`}
      >
        {counted(sources.length, "service")} sent records, and none was rejected.
      </Verdict>
    );
  }
  const { service, accepted, rejected } = worst;
  const detail = (
    <>
      <TextLink href={sourceHref(service, lossOf(worst) === UNMATCHED ? "#billing" : "#lines")}>See why</TextLink>.
      {troubled > 1 &&
        ` ${counted(troubled - 1, "more service")} had lines rejected, half read or unmatched, or sent no record.`}
    </>
  );
  return (
    <Verdict tone={accepted + rejected > 0 || worst.skipped_billing ? "warning" : "blind"} detail={detail}>
      <Name>{service}</Name> {describeLoss(worst)}
    </Verdict>
  );
}

function lines(source: Source, kind: "skipped" | "rejected"): ReactNode {
  if (source[kind] === 0) return <span className="text-muted">0</span>;
  return (
    <span className={kind === "rejected" ? "font-semibold text-warning" : undefined}>
      <QuietLink href={sourceHref(source.service, "#lines")}>{count(source[kind])}</QuietLink>
    </span>
  );
}

const COLUMNS: Column<Source>[] = [
  {
    header: "Service",
    cell: ({ service, unread_paths, skipped_billing, billing }) => (
      <span className="flex flex-wrap items-center gap-x-2 gap-y-1">
        <TextLink href={sourceHref(service)}>
          <Name>{service}</Name>
        </TextLink>
        {unread_paths.length > 0 && <Badge tone="warning">unread counts</Badge>}
        {skipped_billing && <Badge tone="warning">skipped billing</Badge>}
        {billing.unmatched > 0 && (
          <QuietLink href={sourceHref(service, "#billing")}>
            <Badge>{count(billing.unmatched)} unmatched</Badge>
          </QuietLink>
        )}
      </span>
    ),
  },
  { header: "Format", wide: true, cell: (source) => formatsOf(source).join(" · ") },
  { header: "Last seen", numeric: true, cell: ({ last_seen }) => ago(last_seen, Date.now()) },
  {
    header: "Last hour",
    wide: true,
    cell: ({ last_hour }) => <Sparkline label="Accepted in each minute" values={last_hour} />,
  },
  { header: "Per minute", numeric: true, wide: true, cell: rateOf },
  {
    header: "Accepted",
    numeric: true,
    cell: (source) => <QuietLink href={turnsHref(source)}>{count(source.accepted)}</QuietLink>,
  },
  { header: "Skipped", numeric: true, wide: true, cell: (source) => lines(source, "skipped") },
  { header: "Rejected", numeric: true, cell: (source) => lines(source, "rejected") },
];

export function SourceList({ sources }: { sources: readonly Source[] }): ReactNode {
  const worstFirst = sources.toSorted((a, b) => lossOf(b) - lossOf(a));
  return (
    <>
      <ListVerdict sources={worstFirst} />
      {sources.length > 0 && (
        <Card
          title="Who is sending?"
          note={`Lines as they arrived, resends too, in each service’s last day. The rate is of the last ${RATE_MINUTES} minutes. Skipped lines hold no record.`}
        >
          <Table label="Sources" columns={COLUMNS} rows={worstFirst} keyOf={({ service }) => service} />
        </Card>
      )}
    </>
  );
}
