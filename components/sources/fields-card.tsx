import type { ReactNode } from "react";
import { Meter } from "@/components/charts/meter";
import { Badge } from "@/components/ui/badge";
import { Card } from "@/components/ui/card";
import { Code } from "@/components/ui/code";
import type { SourceDetail } from "@/lib/sources/sources";
import { counted, percent } from "@/lib/text/figures";

const SHOWN_AT_FIRST = 6;

interface Missing {
  field: string;
  essential?: boolean;
  unlocks: string;
}

const STARTUP: Missing = {
  field: "type: startup",
  unlocks: "A record of the window and cap that the program declares as it starts, to hold its turns against.",
};

function MissingList({ missing }: { missing: readonly Missing[] }): ReactNode {
  return (
    <dl className="grid gap-x-3 gap-y-1 sm:grid-cols-[10.5rem_minmax(0,1fr)] sm:gap-y-2">
      {missing.map(({ field, essential, unlocks }) => (
        <div key={field} className="contents">
          <dt>
            <Code>{field}</Code>
          </dt>
          <dd className="max-sm:mb-1.5">
            {unlocks} {essential && <Badge tone="blind">an audit needs it</Badge>}
          </dd>
        </div>
      ))}
    </dl>
  );
}

export function FieldsCard({ source }: { source: SourceDetail }): ReactNode {
  const { fields, turns_looked_at: total } = source;
  const absent = fields.filter(({ turns }) => turns === 0);
  const missing = [
    ...absent.filter(({ essential }) => essential),
    ...(source.startups === 0 ? [STARTUP] : []),
    ...absent.filter(({ essential }) => !essential),
  ];
  const later = missing.slice(SHOWN_AT_FIRST);
  return (
    <div className="grid gap-4 lg:grid-cols-[2fr_3fr]">
      <Card title="Which fields arrive?" note={`Shares of its latest ${counted(total, "turn")}.`}>
        <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-3 gap-y-1.5">
          {[{ field: "model", turns: total }, ...fields.filter(({ turns }) => turns > 0)].map(({ field, turns }) => (
            <div key={field} className="contents">
              <dt className="font-mono text-xs">{field}</dt>
              <dd className="flex items-center gap-2">
                <Meter className="grow" parts={[{ share: turns / total, color: "var(--color-series-3)" }]} />
                <span className="w-12 text-right text-muted text-xs tabular-nums">{percent(turns / total)}</span>
              </dd>
            </div>
          ))}
        </dl>
      </Card>
      <Card
        title="What would more fields show?"
        note={
          missing.length === 0
            ? "It sends every field that Turnlog can use."
            : "Not sent so far, the most useful first."
        }
      >
        <MissingList missing={missing.slice(0, SHOWN_AT_FIRST)} />
        {later.length > 0 && (
          <details className="space-y-2">
            <summary className="text-accent">{counted(later.length, "more field")}</summary>
            <MissingList missing={later} />
          </details>
        )}
      </Card>
    </div>
  );
}
