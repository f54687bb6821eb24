import type { ReactNode } from "react";
import { TextLink } from "@/components/ui/link";
import { ToneIcon } from "@/components/ui/tone";
import type { View } from "@/components/view/view";
import { keptFrom } from "@/lib/data/retention";
import { shortTime } from "@/lib/text/times";
import { iso } from "@/lib/time/units";

/** Says so when a page's range reaches past retention, and is nothing otherwise. */
export async function RetentionNotice({ view }: { view: View }): Promise<ReactNode> {
  const from = await keptFrom(view.app.settings, view.now);
  if (from === undefined || view.span.from >= from) return null;
  return (
    <p role="note" className="flex gap-2 rounded-lg border border-edge border-dashed px-3 py-2">
      <ToneIcon tone="blind" className="mt-0.5" />
      <span>
        This range reaches past retention: turns before {shortTime(from, view.tz)} ({view.tz}) were not kept.{" "}
        {view.span.to > from && (
          <>
            The figures leave them out.{" "}
            <TextLink href={view.here({ from: iso(from) })}>Show only what is kept</TextLink>
          </>
        )}
      </span>
    </p>
  );
}
