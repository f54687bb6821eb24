"use client";

import { ChevronLeft, ChevronRight, Download, Printer } from "lucide-react";
import type { ReactNode } from "react";
import { Button, ButtonLink } from "@/components/ui/button";
import { Choice, Popover } from "@/components/ui/popover";
import { Progress } from "@/components/ui/progress";
import { FilterPicker } from "@/components/view/filter-picker";
import { useAddress } from "@/components/view/use-address";
import { monthName } from "@/lib/text/times";
import { monthAround, monthOf } from "@/lib/time/months";
import { iso, type Span } from "@/lib/time/units";

const MONTHS_OFFERED = 13;

interface ControlsProps {
  month: string;
  span: Span;
  earlier: string;
  /** Undefined for the current month. */
  later: string | undefined;
  csv: string;
}

export function StatementControls({ month, span, earlier, later, csv }: ControlsProps): ReactNode {
  const address = useAddress();
  const tz = address.query.get("tz") || "UTC";
  // The picker lists the values of the month's turns.
  const ranged = new URLSearchParams(address.query);
  ranged.set("from", iso(span.from));
  ranged.set("to", iso(span.to));

  const choices = (close: () => void): ReactNode => {
    const choose = (changes: Record<string, string | null>): void => {
      address.change(changes);
      close();
    };
    const starts = Array.from({ length: MONTHS_OFFERED }, (_, back) => monthAround(Date.now(), tz, -back).from);
    return (
      <>
        {starts.map((start) => (
          <Choice
            key={start}
            chosen={monthOf(start, tz) === month}
            onChoose={() => choose({ month: monthOf(start, tz) })}
          >
            {monthName(start, tz)}
          </Choice>
        ))}
        <hr className="my-2" />
        {[...new Set(["UTC", tz, Intl.DateTimeFormat().resolvedOptions().timeZone])].map((zone) => (
          <Choice key={zone} chosen={zone === tz} onChoose={() => choose({ tz: zone === "UTC" ? null : zone })}>
            Months in {zone}
          </Choice>
        ))}
      </>
    );
  };
  return (
    <>
      <Button aria-label="The month before" onClick={() => address.change({ month: earlier })}>
        <ChevronLeft size={14} />
      </Button>
      <Popover name="Month" label={monthName(span.from, tz)}>
        {choices}
      </Popover>
      <Button aria-label="The month after" disabled={!later} onClick={() => address.change({ month: later })}>
        <ChevronRight size={14} />
      </Button>
      <FilterPicker address={{ ...address, query: ranged }} />
      <ButtonLink href={csv} download>
        <Download size={14} />
        CSV
      </ButtonLink>
      <Button onClick={() => print()}>
        <Printer size={14} />
        Print
      </Button>
      <Progress pending={address.pending} />
    </>
  );
}
