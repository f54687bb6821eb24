import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { Verdict } from "@/components/ui/verdict";
import { storedSpan } from "@/lib/queries/dataset";
import { entriesOf } from "@/lib/records/dimensions";
import { shortTime } from "@/lib/text/times";
import { iso } from "@/lib/time/units";
import type { View } from "./view";

interface NoTurnsProps {
  view: View;
  /** The id that was looked for. */
  sought?: [field: string, id: string];
  /** By more than the shared filters. */
  isNarrowed?: boolean;
}

/** The verdict of a page with nothing to show, and the way to where there is something. */
export function NoTurns({ view, sought, isNarrowed }: NoTurnsProps): ReactNode {
  const stored = storedSpan(view.data);
  if (!stored) {
    return (
      <Verdict tone="blind" detail={<TextLink href="/">Send the first one</TextLink>}>
        No turn has arrived yet.
      </Verdict>
    );
  }
  const filtered = isNarrowed || entriesOf(view.selection.filters).length > 0;
  const what = sought
    ? `has the ${sought[0]} “${sought[1].slice(0, 80)}”`
    : filtered
      ? "matches these filters"
      : "was logged";
  const detail = (
    <>
      The stored turns run from {shortTime(stored.from, view.tz)} to {shortTime(stored.to, view.tz)}.{" "}
      <TextLink href={view.here({ from: iso(stored.from), to: iso(stored.to), interval: null, cursor: null })}>
        Show all that time
      </TextLink>
    </>
  );
  return (
    <Verdict tone="blind" detail={detail}>
      No turn {what} {view.period}.
    </Verdict>
  );
}
