import { Plus, X } from "lucide-react";
import { type ReactNode, useId } from "react";
import { Button } from "@/components/ui/button";
import { Input, Select } from "@/components/ui/form";
import { useDimensions, useValues } from "@/components/view/use-values";
import { readNames, writeNames } from "@/lib/alerts/name-list";
import type { ValueCount } from "@/lib/queries/values";
import { type Dimension, entriesOf, type Filters } from "@/lib/records/dimensions";

/** One field, and its values as they are typed. */
export interface FilterRow {
  field: Dimension;
  text: string;
}

/** The turns whose fields and values are offered. */
const LAST_WEEK = new URLSearchParams({ from: "now-7d" });

/** The fields that most budgets have come first. */
const USUAL_FIELDS: readonly Dimension[] = ["service", "billing", "env"];

export function toRows(filters: Filters): FilterRow[] {
  return entriesOf(filters).map(([field, values]) => ({ field, text: writeNames(values) }));
}

/** A row that is left blank takes any value. */
export function toFilters(rows: readonly FilterRow[]): Filters {
  const entries = rows.map(({ field, text }) => [field, readNames(text)] as const);
  return Object.fromEntries(entries.filter(([, values]) => values.length > 0));
}

function ValuesInput({ row, onType }: { row: FilterRow; onType: (text: string) => void }): ReactNode {
  const id = useId();
  const { answer } = useValues<{ values: ValueCount[] }>(LAST_WEEK, { field: row.field, limit: "50" });
  return (
    <>
      <Input
        aria-label={`Values of ${row.field}`}
        list={id}
        value={row.text}
        onChange={({ target }) => onType(target.value)}
        placeholder="Any"
        autoComplete="off"
      />
      <datalist id={id}>
        {answer?.values.map(({ value }) => (
          <option key={value} value={writeNames([value ?? ""])} label={value ? undefined : `No ${row.field}`} />
        ))}
      </datalist>
    </>
  );
}

export function FilterRows({ rows, onChange }: { rows: FilterRow[]; onChange(rows: FilterRow[]): void }): ReactNode {
  const fields = new Set([...USUAL_FIELDS, ...useDimensions(LAST_WEEK)]);
  const unused = [...fields.difference(new Set(rows.map(({ field }) => field)))];
  const [next] = unused;
  return (
    <fieldset className="col-span-full min-w-0 space-y-2">
      <legend className="mb-1 font-medium text-muted text-xs">Which turns (with commas between values)</legend>
      {rows.map((row, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a key that followed the field would take the focus off its menu
        <div key={index} className="grid grid-cols-[7rem_minmax(0,1fr)_auto] gap-2">
          <Select
            aria-label={`Field of filter ${index + 1}`}
            value={row.field}
            onChange={({ target }) => onChange(rows.with(index, { field: target.value as Dimension, text: "" }))}
          >
            {[row.field, ...unused].map((field) => (
              <option key={field}>{field}</option>
            ))}
          </Select>
          <ValuesInput key={row.field} row={row} onType={(text) => onChange(rows.with(index, { ...row, text }))} />
          <Button aria-label={`Remove the ${row.field} filter`} onClick={() => onChange(rows.toSpliced(index, 1))}>
            <X size={14} />
          </Button>
        </div>
      ))}
      {next && (
        <Button onClick={() => onChange([...rows, { field: next, text: "" }])}>
          <Plus size={14} />
          Add a filter
        </Button>
      )}
    </fieldset>
  );
}
