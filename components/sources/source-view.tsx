import type { ReactNode } from "react";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import { TextLink } from "@/components/ui/link";
import { Stat, Stats } from "@/components/ui/stat";
import { Verdict } from "@/components/ui/verdict";
import { RATE_MINUTES, type SourceDetail } from "@/lib/sources/sources";
import { count, counted, listed } from "@/lib/text/figures";
import { ago } from "@/lib/text/times";
import { BillingCard } from "./billing-card";
import { FieldsCard } from "./fields-card";
import { formatsOf, hasNewUnmatched, Keys, Paths, Reason, rateOf, turnsHref, VerdictBadge } from "./parts";

function SourceVerdict({ source }: { source: SourceDetail }): ReactNode {
  const { accepted, skipped, rejected, turns_looked_at: turns } = source;
  const map = <TextLink href="#try">map your own field names</TextLink>;
  const unread = source.unread_paths.length > 0 && (
    <>
      They stand under <Paths paths={source.unread_paths} />. <TextLink href="#try">Paste a line</TextLink>, and Turnlog
      proposes the rules that read them.
    </>
  );
  if (source.skipped_billing && rejected === 0) {
    const detail = (
      <>
        Give them <Code>{'"type": "billing"'}</Code> or <TextLink href="#try">a mapping that sets it</TextLink>, and
        send them again.
      </>
    );
    return (
      <Verdict tone="warning" detail={detail}>
        Some of its lines look like billing records but were skipped, so no figure shows them.
      </Verdict>
    );
  }
  if (accepted === 0) {
    const detail = unread ? (
      <>It saw token counts that it could not place. {unread}</>
    ) : (
      <>The reasons are below. If the figures are there under other names, {map}.</>
    );
    return (
      <Verdict tone={rejected > 0 ? "warning" : "blind"} detail={detail}>
        It sent {counted(skipped + rejected, "line")}, and Turnlog found no record to store.
      </Verdict>
    );
  }
  if (rejected > 0) {
    const latest = source.samples.find(({ verdict }) => verdict === "rejected");
    const detail =
      latest &&
      `The latest, ${ago(latest.seen, Date.now())}: ${latest.field ? `${latest.field}: ` : ""}${latest.reason}.`;
    return (
      <Verdict tone="warning" detail={detail}>
        {count(rejected)} of its {counted(accepted + rejected, "record")} {rejected === 1 ? "was" : "were"} rejected,
        and no figure counts {rejected === 1 ? "it" : "them"}.
      </Verdict>
    );
  }
  if (unread) {
    return (
      <Verdict tone="warning" detail={unread}>
        Its lines hold token counts that were not read, so its tokens and cost come out too low.
      </Verdict>
    );
  }
  if (hasNewUnmatched(source)) {
    return (
      <Verdict tone="warning" detail={<TextLink href="#billing">See what they name</TextLink>}>
        {count(source.billing.unmatched)} of its billing records matched no turn.
      </Verdict>
    );
  }
  if (turns === 0) return <Verdict tone="blind">Its records are accepted, but none of the latest is a turn.</Verdict>;
  const missing = source.fields
    .filter(
      ({ field, essential, turns }) =>
        essential && turns === 0 && !(field === "context_window" && source.context_readings > 0),
    )
    .map(({ field }) => field);
  if (missing.length === 0)
    return <Verdict tone="good">Its records are accepted, with the fields that all three audits need.</Verdict>;
  return (
    <Verdict
      tone="blind"
      detail={
        <>
          Add {missing.length === 1 ? "it" : "them"} to the log or, if the figures are there under other names, {map}.
        </>
      }
    >
      Its records are accepted, but its turns lack {listed(missing)}.
    </Verdict>
  );
}

function LinesCard({ samples }: Pick<SourceDetail, "samples">): ReactNode {
  const lossesFirst = samples.toSorted((a, b) => Number(a.verdict === "skipped") - Number(b.verdict === "skipped"));
  return (
    <Card
      id="lines"
      title={
        samples.some(({ verdict }) => verdict === "unread")
          ? "What was not stored or not read?"
          : "What was not stored?"
      }
      note="The latest line of each kind. Its text is never kept: of a string you see only the length, unless it is one short word."
    >
      <ul className="-mx-4 -mb-3">
        {lossesFirst.map(({ verdict, seen, format, field, reason, keys }, index) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: drawn once, on the server
          <li key={index} className="space-y-2 border-t px-4 py-3">
            <div className="flex flex-wrap items-baseline gap-x-2 gap-y-1">
              <VerdictBadge verdict={verdict} />
              <p className="wrap-anywhere min-w-0 flex-1 basis-56">
                <Reason field={field}>{reason}</Reason>
              </p>
              <span className="text-muted text-xs">
                {format} · {ago(seen, Date.now())}
              </span>
            </div>
            <Keys keys={keys} marked={field} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function SourceView({ source }: { source: SourceDetail | undefined }): ReactNode {
  if (!source) {
    return (
      <Verdict tone="blind" detail="You can copy a configuration for it, and save a mapping before its first line.">
        Nothing has come from this service yet.
      </Verdict>
    );
  }
  const { newest_turn, accepted, skipped, rejected, samples } = source;
  const now = Date.now();
  const lines = samples.length > 0 && <LinesCard samples={samples} />;
  const hasLosses = rejected > 0 || accepted === 0 || source.unread_paths.length > 0 || source.skipped_billing;
  return (
    <>
      <SourceVerdict source={source} />
      <Stats>
        <Stat
          label="Last seen"
          value={ago(source.last_seen, now)}
          detail={newest_turn ? `newest turn: ${ago(newest_turn, now)}` : "no turn yet"}
        />
        <Stat
          label="Lines a minute"
          value={rateOf(source)}
          detail={`accepted, over the last ${RATE_MINUTES} minutes`}
        />
        <Stat
          label="Accepted in its last day"
          value={count(accepted)}
          detail={`read as ${listed(formatsOf(source))}`}
          href={turnsHref(source)}
        />
        <Stat
          label="Rejected"
          value={count(rejected)}
          detail={`and ${count(skipped)} skipped`}
          href={samples.length > 0 && "#lines"}
        />
      </Stats>
      {hasLosses && lines}
      <BillingCard billing={source.billing} />
      {source.turns_looked_at > 0 && <FieldsCard source={source} />}
      {!hasLosses && lines}
    </>
  );
}
