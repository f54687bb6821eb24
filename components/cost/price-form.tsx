import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Field, Input } from "@/components/ui/form";

const RATES = [
  { name: "input", label: "Input", required: true },
  { name: "output", label: "Output", required: true },
  { name: "cache_read", label: "Cache read", required: false },
  { name: "cache_write", label: "Cache write", required: false },
];

export const PRICE_NOTE =
  "Prices are in dollars per million tokens, and reprice history. With no date, a price holds for all time.";

export function PriceForm({ model }: { model?: string }): ReactNode {
  return (
    <ApiForm method="PUT" path="prices" body={{ model }} submit="Save price" variant="primary">
      {model === undefined && (
        <Field label="Model" className="grow basis-full xl:basis-48">
          <Input name="model" required />
        </Field>
      )}
      {RATES.map(({ name, label, required }) => (
        <Field key={name} label={label} className="w-28 max-sm:grow max-sm:basis-2/5">
          <Input
            name={name}
            type="number"
            min={0}
            step="any"
            required={required}
            placeholder={required ? "" : "as input"}
          />
        </Field>
      ))}
      <Field label="From (UTC)" className="w-36 max-sm:grow">
        <Input name="from" type="date" />
      </Field>
    </ApiForm>
  );
}
