"use client";

import { type ComponentProps, type ReactNode, useId, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Button } from "@/components/ui/button";
import { Field, Input } from "@/components/ui/form";
import type { OwnPrice } from "@/lib/pricing/own-price";
import { SERVICE_TIERS } from "@/lib/records/types";
import { capitalised, UNIT_NAMES } from "@/lib/text/units";

const SUGGESTED_UNITS = [
  "web_searches",
  "storage_searches",
  "requests",
  "input_audio_tokens",
  "input_image_tokens",
  "output_audio_tokens",
  "output_image_tokens",
  "output_reasoning_tokens",
];

interface RateProps extends Omit<ComponentProps<"input">, "defaultValue"> {
  label: string;
  saved?: number | null;
}

function Rate({ label, saved, ...input }: RateProps): ReactNode {
  return (
    <Field label={label} className="w-32 max-sm:grow max-sm:basis-2/5">
      <Input type="number" min={0} step="any" defaultValue={saved ?? ""} {...input} />
    </Field>
  );
}

function Group({ title, note, children }: { title: string; note: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="mt-1 min-w-0 basis-full border-t pt-3">
      <legend className="float-left w-full font-medium">{title}</legend>
      <p className="clear-both mb-2 text-muted">{note}</p>
      <div className="flex flex-wrap items-end gap-2">{children}</div>
    </fieldset>
  );
}

function MoreRates({ price }: { price?: OwnPrice }): ReactNode {
  const saved = Object.entries(price?.extra_usage ?? {});
  const [rows, setRows] = useState(Math.max(1, saved.length));
  const suggestions = useId();
  return (
    <>
      <Group title="Hour-long cache" note="Without a rate, these writes are charged as any other, as a lower bound.">
        <Rate name="cache_write_1h" label="1-hour write" saved={price?.cache_write_1h} />
      </Group>
      <Group
        title="Service tiers"
        note="Cache rates follow the input. A tier left blank gets the catalogue's discount or premium, if it has one."
      >
        {SERVICE_TIERS.flatMap((tier) =>
          (["input", "output"] as const).map((side) => (
            <Rate
              key={tier + side}
              name={`${tier}.${side}`}
              label={`${capitalised(tier)} ${side}`}
              saved={price?.tiers[tier]?.[side]}
            />
          )),
        )}
      </Group>
      <Group
        title="Extra usage"
        note="By its name in a turn's extra_usage. Tokens are per million, the rest per thousand."
      >
        {Array.from({ length: rows }, (_, row) => `extra${row}`).map((key, row) => (
          <div key={key} className="flex min-w-0 basis-full items-end gap-2">
            <Field label="Name" className="w-66 max-sm:basis-3/5">
              <Input
                name={`${key}.unit`}
                list={suggestions}
                placeholder="web_searches"
                defaultValue={saved[row]?.[0]}
              />
            </Field>
            <Rate name={`${key}.rate`} label="Rate" saved={saved[row]?.[1]} />
          </div>
        ))}
        <Button onClick={() => setRows(rows + 1)}>Add another</Button>
        <datalist id={suggestions}>
          {SUGGESTED_UNITS.map((unit) => (
            <option key={unit} value={unit} label={UNIT_NAMES.get(unit)} />
          ))}
        </datalist>
      </Group>
      <div className="mt-1 basis-full border-t pb-1" />
    </>
  );
}

/** Fields named `batch.input` or `extra0.rate` become the price's `tiers` and `extra_usage`. */
function nest(fields: Record<string, unknown>, price?: OwnPrice): object {
  const groups: Record<string, Record<string, unknown>> = {};
  const flat: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(fields)) {
    const [group = "", key] = name.split(".");
    if (key) groups[group] = { ...groups[group], [key]: value };
    else flat[name] = value;
  }
  // The form has no fields for a tier's cache rates, so those that the API set are kept.
  const tiers = SERVICE_TIERS.filter((tier) => groups[tier]).map((tier) => [
    tier,
    { ...price?.tiers[tier], input: undefined, output: undefined, ...groups[tier] },
  ]);
  const extras = Object.entries(groups).flatMap(([group, { unit = "", rate = null }]) =>
    group.startsWith("extra") ? [[String(unit).trim(), rate]] : [],
  );
  return { ...flat, tiers: Object.fromEntries(tiers), extra_usage: Object.fromEntries(extras) };
}

function hasMoreRates({ cache_write_1h, tiers, extra_usage }: OwnPrice): boolean {
  return cache_write_1h !== null || Object.keys({ ...tiers, ...extra_usage }).length > 0;
}

/** For one `model`, for a saved `price`, or for any. */
export function PriceForm({ model, price, from }: { model?: string; price?: OwnPrice; from?: string }): ReactNode {
  const [more, setMore] = useState(price !== undefined && hasMoreRates(price));
  return (
    <ApiForm
      method="PUT"
      path="prices"
      body={{ model }}
      shape={(fields) => nest(fields, price)}
      submit="Save price"
      variant="primary"
    >
      {model === undefined && (
        <Field label="Model" className="grow basis-full">
          <Input name="model" required defaultValue={price?.model} className="sm:max-w-134" />
        </Field>
      )}
      <Rate name="input" label="Input" required saved={price?.input} />
      <Rate name="output" label="Output" required saved={price?.output} />
      <Rate name="cache_read" label="Cache read" placeholder="as input" saved={price?.cache_read} />
      <Rate name="cache_write" label="Cache write" placeholder="as input" saved={price?.cache_write} />
      <Field label="From (UTC)" className="w-36 max-sm:basis-full">
        <Input name="from" type="date" defaultValue={from} />
      </Field>
      {more ? <MoreRates price={price} /> : <Button onClick={() => setMore(true)}>More rates</Button>}
    </ApiForm>
  );
}
