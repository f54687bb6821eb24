"use client";

import { type ReactNode, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Field, Input, Select } from "@/components/ui/form";
import { Popover } from "@/components/ui/popover";
import type { Budget } from "@/lib/settings/budgets";
import { type FilterRow, FilterRows, toFilters, toRows } from "./filter-rows";

const BLANK_ROWS: FilterRow[] = [
  { field: "service", text: "" },
  { field: "billing", text: "" },
];

/** Changes `budget`, or adds one. */
export function BudgetForm({ budget, onDone }: { budget?: Budget; onDone?: () => void }): ReactNode {
  const [rows, setRows] = useState(budget ? toRows(budget.filters) : BLANK_ROWS);
  return (
    <ApiForm
      method={budget ? "PATCH" : "POST"}
      path={budget ? `budgets/${budget.id}` : "budgets"}
      shape={({ usd, period }) => ({ filters: toFilters(rows), period, usd: Number(usd) })}
      submit={budget ? "Save" : "Add budget"}
      variant="primary"
      className="grid max-w-lg grid-cols-2 gap-3 [&>button]:justify-self-start"
      onDone={onDone ?? (() => setRows(BLANK_ROWS))}
    >
      <Field label="Dollars">
        <Input name="usd" type="number" min={0} step="any" required defaultValue={budget?.usd} placeholder="500" />
      </Field>
      <Field label="Each">
        <Select name="period" defaultValue={budget?.period}>
          <option value="month">Month (UTC)</option>
          <option value="day">Day (UTC)</option>
        </Select>
      </Field>
      <FilterRows rows={rows} onChange={setRows} />
    </ApiForm>
  );
}

/** `words` say which budget it is. */
export function BudgetActions({ budget, words }: { budget: Budget; words: string }): ReactNode {
  return (
    <div className="flex items-start gap-2">
      <Popover name={`Edit the budget of ${words}`} label="Edit">
        {(close) => (
          <div className="w-96 max-w-full p-1">
            <BudgetForm budget={budget} onDone={close} />
          </div>
        )}
      </Popover>
      <ApiForm
        method="DELETE"
        path={`budgets/${budget.id}`}
        submit="Remove"
        variant="danger"
        className=""
        confirm={`Remove the budget of ${words}? Its findings go with it.`}
      />
    </div>
  );
}
