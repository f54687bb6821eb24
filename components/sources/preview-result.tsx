import clsx from "clsx";
import type { ReactNode } from "react";
import { OutcomeLabel } from "@/components/ui/badge";
import { Facts } from "@/components/ui/facts";
import type { Outcome } from "@/lib/records/outcome";
import type { JsonObject } from "@/lib/records/types";
import type { Preview, PreviewedLine } from "@/lib/sources/preview";
import { count } from "@/lib/text/figures";
import { Keys, Reason, VerdictBadge } from "./parts";

const MOST_LINES = 5;

function RecordFacts({ record }: { record: JsonObject }): ReactNode {
  const { outcome, ...fields } = record;
  return (
    <div className="rounded-lg bg-sunken p-3 font-mono text-xs">
      <Facts
        facts={[
          outcome !== undefined && ["outcome", <OutcomeLabel key="outcome" outcome={outcome as Outcome} />],
          ...Object.entries(fields).map(
            ([name, value]) => [name, typeof value === "object" ? JSON.stringify(value) : String(value)] as const,
          ),
        ]}
      />
    </div>
  );
}

function Line({ line }: { line: PreviewedLine }): ReactNode {
  return (
    <li className="space-y-2 border-t pt-3">
      <p className="wrap-anywhere">
        <VerdictBadge verdict={line.verdict} />{" "}
        <span className="text-muted">
          Line {line.line}, read as {line.format}
        </span>{" "}
        <span className="mt-1 block">
          <Reason field={line.field}>{line.reason ?? `A ${line.records[0]?.type} record.`}</Reason>
        </span>
      </p>
      {line.records.map((record) => (
        <RecordFacts key={JSON.stringify(record)} record={record} />
      ))}
      {line.verdict !== "accepted" && <Keys keys={line.keys} marked={line.field} />}
    </li>
  );
}

const ORDER = ["rejected", "accepted", "skipped"];

export function PreviewResult({ preview }: { preview: Preview }): ReactNode {
  const { accepted, skipped, rejected, warnings, lines } = preview;
  const all = accepted + skipped + rejected;
  const telling = lines.toSorted((a, b) => ORDER.indexOf(a.verdict) - ORDER.indexOf(b.verdict)).slice(0, MOST_LINES);
  return (
    <div className="space-y-3">
      <p role="status" className="font-medium">
        {count(accepted)} accepted, {count(skipped)} skipped, {count(rejected)} rejected.
        {all > telling.length && <span className="font-normal text-muted"> Here are {telling.length} of them.</span>}
      </p>
      {warnings.map((warning) => (
        <p
          key={warning}
          className={clsx("wrap-anywhere text-warning", !/^\S+:/.test(warning) && "first-letter:uppercase")}
        >
          {warning}
        </p>
      ))}
      <ul className="space-y-3">
        {lines
          .flatMap((line, index) => (telling.includes(line) ? [{ line, index }] : []))
          .map(({ line, index }) => (
            <Line key={index} line={line} />
          ))}
      </ul>
    </div>
  );
}
