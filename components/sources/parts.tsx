import { Fragment, type ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Code } from "@/components/ui/code";
import type { KeyShape } from "@/lib/sources/shape";
import type { Source } from "@/lib/sources/sources";
import { count, decimal } from "@/lib/text/figures";
import { DAY } from "@/lib/time/units";

const MOST_PATHS = 4;

export function sourceHref(service: string, anchor = ""): string {
  return `/sources?${new URLSearchParams({ service })}${anchor}`;
}

/** Its last day of turns, which for a backfill lies well before today. */
export function turnsHref({ service, newest_turn }: Source): string | undefined {
  if (newest_turn === null) return undefined;
  const newest = Date.parse(newest_turn);
  const range =
    Date.now() - newest < DAY / 2
      ? undefined
      : { from: new Date(newest - DAY).toISOString(), to: new Date(newest + 1).toISOString() };
  return `/turns?${new URLSearchParams({ service, ...range })}`;
}

/** Whether a refund or charge from its last day matched nothing. Older ones are counted, and no longer warned of. */
export function hasNewUnmatched({ billing: { last_unmatched }, last_seen }: Source): boolean {
  return last_unmatched !== null && Date.parse(last_unmatched) > Date.parse(last_seen) - DAY;
}

export function rateOf({ per_minute }: Source): string {
  return per_minute < 10 ? decimal(per_minute) : count(per_minute);
}

/** The formats that gave records or, where none did, those that were tried. */
export function formatsOf({ formats, accepted }: Source): string[] {
  return formats.filter((each) => accepted === 0 || each.accepted > 0).map(({ format }) => format);
}

const VERDICT_TONES = {
  accepted: "good",
  skipped: undefined,
  rejected: "warning",
  unread: "warning",
  billing: "warning",
} as const;

const VERDICT_NAMES: Partial<Record<string, string>> = { unread: "not read", billing: "skipped" };

export function VerdictBadge({ verdict }: { verdict: keyof typeof VERDICT_TONES }): ReactNode {
  return <Badge tone={VERDICT_TONES[verdict]}>{VERDICT_NAMES[verdict] ?? verdict}</Badge>;
}

/** A few paths in a sentence. */
export function Paths({ paths }: { paths: readonly string[] }): ReactNode {
  const shown = paths.slice(0, MOST_PATHS);
  const more = paths.length - shown.length;
  return (
    <>
      {shown.map((path, index) => (
        <Fragment key={path}>
          {index > 0 && (index === paths.length - 1 ? " and " : ", ")}
          <Code>{path}</Code>
        </Fragment>
      ))}
      {more > 0 && ` and ${count(more)} more`}
    </>
  );
}

export function Reason({ field, children }: { field: string | null; children: ReactNode }): ReactNode {
  return field ? (
    <>
      <Code>{field}</Code>: {children}
    </>
  ) : (
    children
  );
}

/** A line's keys, with the one at fault marked. */
export function Keys({ keys, marked }: { keys: readonly KeyShape[]; marked?: string | null }): ReactNode {
  if (keys.length === 0) return null;
  return (
    <ul className="flex flex-wrap gap-1 font-mono text-xs">
      {keys.map(({ path, value }, index) => (
        <li
          // biome-ignore lint/suspicious/noArrayIndexKey: masked keys can be alike, and the list never reorders
          key={index}
          className={`wrap-anywhere rounded-sm px-1.5 py-0.5 ${path === marked ? "bg-warning-tint outline outline-warning-fill" : "bg-sunken"}`}
        >
          {path} <span className="text-muted">{value}</span>
        </li>
      ))}
    </ul>
  );
}
