import { CalendarClock } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input, Problem, Select } from "@/components/ui/form";
import { Choice, Popover } from "@/components/ui/popover";
import { duration, wallClock } from "@/lib/text/times";
import { DAY, iso, MINUTE, parseDuration, SECOND, type Span } from "@/lib/time/units";
import { fromWallClock } from "@/lib/time/zones";
import { ZONE_COOKIE } from "./address";
import { monthRanges } from "./month-ranges";
import type { Address } from "./use-address";

const PRESETS = ["15m", "1h", "6h", "24h", "7d", "30d", "90d"];

interface RangeProps {
  address: Address;
  span: Span;
  tz: string;
}

export function RangePicker({ period, ...props }: RangeProps & { period: string }): ReactNode {
  const { query, change } = props.address;
  const current = query.get("to") ? undefined : query.get("from") || "now-24h";
  const label = (
    <>
      <CalendarClock size={14} className="shrink-0" />
      <span className="truncate first-letter:uppercase">{period.replace(/^(in the|in|from) /, "")}</span>
      <span className="font-normal text-muted">{props.tz.split("/").at(-1)?.replaceAll("_", " ")}</span>
    </>
  );
  return (
    <Popover name="Time range" label={label}>
      {(close) => (
        <div className="flex flex-wrap gap-2">
          <div className="grow">
            {PRESETS.map((preset) => (
              <Choice
                key={preset}
                chosen={current === `now-${preset}`}
                onChoose={() => {
                  change({ from: `now-${preset}`, to: null, interval: null });
                  close();
                }}
              >
                Last {duration(parseDuration(preset) ?? 0).replace(/^1 /, "")}
              </Choice>
            ))}
            {monthRanges(query, Date.now(), props.tz).map((month) => (
              <Choice
                key={month.label}
                chosen={month.isChosen}
                onChoose={() => {
                  change(month.range);
                  close();
                }}
              >
                {month.label}
              </Choice>
            ))}
          </div>
          <ExactRange {...props} close={close} />
        </div>
      )}
    </Popover>
  );
}

function ExactRange({ address, span, tz, close }: RangeProps & { close: () => void }): ReactNode {
  const [problem, setProblem] = useState<string>();
  const own = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const zones = new Set(["UTC", own, tz, ...Intl.supportedValuesOf("timeZone")]);

  // Times that were typed stay as they are when the zone changes. The others follow it.
  const [typed, setTyped] = useState<{ from?: string; to?: string }>({});
  const times = {
    from: wallClock(span.from, tz).slice(0, 16),
    to: wallClock(span.to + MINUTE - 1, tz).slice(0, 16),
    ...typed,
  };

  function chooseZone(zone: string): void {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is missing on plain HTTP
    document.cookie = `${ZONE_COOKIE}=${zone}; path=/; samesite=lax; max-age=${(365 * DAY) / SECOND}`;
    address.change({ tz: zone === "UTC" ? null : zone });
  }

  function apply(): void {
    const [from = 0, to = 0] = [times.from, times.to].map((time) => fromWallClock(Date.parse(`${time}Z`), tz));
    if (!(from < to)) {
      setProblem("The start must be before the end.");
      return;
    }
    address.change({ from: iso(from), to: iso(to), interval: null });
    close();
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        apply();
      }}
      className="flex w-56 grow flex-col gap-2 p-1"
    >
      {(["from", "to"] as const).map((end) => (
        <Field key={end} label={end === "from" ? "From" : "To"}>
          <Input
            type="datetime-local"
            required
            value={times[end]}
            onChange={({ target }) => setTyped({ ...typed, [end]: target.value })}
          />
        </Field>
      ))}
      <Problem>{problem}</Problem>
      <Button type="submit" variant="primary">
        Apply
      </Button>
      <Field label="Time zone" className="mt-1 border-t pt-2">
        <Select defaultValue={tz} onChange={({ target }) => chooseZone(target.value)}>
          {[...zones].map((zone) => (
            <option key={zone} value={zone}>
              {zone === own ? `${zone} (yours)` : zone}
            </option>
          ))}
        </Select>
      </Field>
    </form>
  );
}
