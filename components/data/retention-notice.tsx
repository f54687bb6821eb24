import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { Note } from "@/components/ui/note";
import type { View } from "@/components/view/view";
import { keptFrom } from "@/lib/data/retention";
import { overlaps } from "@/lib/store/span-tree";
import { shortTime } from "@/lib/text/times";
import { iso } from "@/lib/time/units";

/** Says so when a page's range reaches past retention, and is nothing otherwise. */
export async function RetentionNotice({ view }: { view: View }): Promise<ReactNode> {
  const from = await keptFrom(view.app.settings, view.now);
  if (from === undefined || view.span.from >= from) return null;
  const time = `${shortTime(from, view.tz)} (${view.tz})`;
  const showKept = view.span.to > from && (
    <TextLink href={view.here({ from: iso(from) })}>Show only what is kept</TextLink>
  );
  if (view.data.days.some((day) => day.from < from && overlaps(day, view.span))) {
    return (
      <Note>
        This range reaches past retention: turns before {time} may be missing. The figures count those that are stored.{" "}
        {showKept}
      </Note>
    );
  }
  return (
    <Note>
      This range reaches past retention: turns before {time} were not kept. {showKept && "The figures leave them out."}{" "}
      {showKept}
    </Note>
  );
}
