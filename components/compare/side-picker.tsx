"use client";

import { ArrowLeftRight } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/form";
import { Progress } from "@/components/ui/progress";
import { type Changes, hrefOf } from "@/components/view/address";
import { type Address, useAddress } from "@/components/view/use-address";
import { useDimensions, useValues } from "@/components/view/use-values";
import type { ValueCount } from "@/lib/queries/values";
import type { Pair } from "@/lib/statistics/gap";
import { counted } from "@/lib/text/figures";

const LABELS = { a: "Baseline", b: "Judged" } as const;
const SIDES = ["a", "b"] as const;

interface PickerProps {
  by: string;
  /** The parameters that name what is shown, which the address may have left to the defaults. */
  pinned: Changes;
  /** The start and end of each period, on the clock of the page's zone. */
  periods?: Pair<[from: string, to: string]>;
}

function ValuePickers({ address, by, pinned }: PickerProps & { address: Address }): ReactNode {
  const scope = new URL(hrefOf("/", address.query, { ...pinned, from: pinned.a_from ?? pinned.from }), "http://view")
    .searchParams;
  const listed = useValues<{ values: ValueCount[] }>(scope, { field: by, [by]: null }).answer?.values ?? [];
  const chosen = { a: String(pinned.a), b: String(pinned.b) };
  const values = [...new Set([chosen.a, chosen.b, ...listed.map(({ value }) => value ?? "")])];
  // Both sides get the baseline's longer range, since either may now be the one that no longer runs.
  const change = (sides: Changes): void =>
    address.change({ ...pinned, from: pinned.a_from ?? pinned.from, a_from: null, ...sides });
  const swap = (): void => change({ a: chosen.b, b: chosen.a });
  const describe = (value: string): string => {
    const turns = listed.find((known) => (known.value ?? "") === value)?.turns;
    return `${value || "(none)"}${turns ? ` · ${counted(turns, "turn")}` : ""}`;
  };
  return (
    <>
      {SIDES.map((side) => (
        <Field key={side} label={LABELS[side]} className="max-w-64 flex-1 basis-32">
          <Select
            value={chosen[side]}
            onChange={({ target: { value } }) =>
              value === chosen.a || value === chosen.b ? swap() : change({ [side]: value })
            }
          >
            {values.map((value) => (
              <option key={value} value={value}>
                {describe(value)}
              </option>
            ))}
          </Select>
        </Field>
      ))}
      <Button onClick={swap}>
        <ArrowLeftRight size={14} />
        <span className="max-sm:sr-only">Swap</span>
      </Button>
    </>
  );
}

function PeriodPickers({ address, periods }: { address: Address; periods: Pair<[string, string]> }): ReactNode {
  function apply(form: FormData): void {
    // The judged period is the page's range, so that the toolbar agrees with it.
    const [from, to] = form.getAll("b").map(String);
    address.change({ from, to, a: form.getAll("a").join(".."), b: null });
  }
  return (
    <form action={apply} className="contents">
      {SIDES.flatMap((side) =>
        ["from", "to"].map((end, index) => (
          <Field key={side + end} label={`${LABELS[side]}, ${end}`} className="max-sm:grow">
            <Input type="datetime-local" required name={side} defaultValue={periods[side][index]} />
          </Field>
        )),
      )}
      <Button type="submit">Compare</Button>
    </form>
  );
}

export function SidePicker(props: PickerProps): ReactNode {
  const { by, pinned, periods } = props;
  const address = useAddress();
  const fields = [...new Set(["version", "period", ...useDimensions(address.query), by])];
  const choose = (field: string): void =>
    address.change({ service: pinned.service, by: field, a: null, b: null, a_from: null });
  return (
    <section aria-label="Sides" className="flex flex-wrap items-end gap-2 print:hidden">
      <Field label="Compare by" className="max-sm:basis-full">
        <Select value={by} onChange={({ target }) => choose(target.value)}>
          {fields.map((field) => (
            <option key={field}>{field}</option>
          ))}
        </Select>
      </Field>
      {periods ? (
        <PeriodPickers key={JSON.stringify(periods)} address={address} periods={periods} />
      ) : (
        pinned.a !== undefined && <ValuePickers {...props} address={address} />
      )}
      <Progress pending={address.pending} />
    </section>
  );
}
