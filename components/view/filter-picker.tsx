import { ListFilter } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Field, Input, Problem, Select } from "@/components/ui/form";
import { Name } from "@/components/ui/name";
import { Choice, Popover } from "@/components/ui/popover";
import type { ValueCount } from "@/lib/queries/values";
import { count } from "@/lib/text/figures";
import type { Address } from "./use-address";
import { useDimensions, useValues } from "./use-values";

export function FilterPicker({ address }: { address: Address }): ReactNode {
  const label = (
    <>
      <ListFilter size={14} />
      Filter
    </>
  );
  return (
    <Popover name="Filter" label={label}>
      <FilterPanel address={address} />
    </Popover>
  );
}

function FilterPanel({ address }: { address: Address }): ReactNode {
  const [field, setField] = useState("service");
  const [search, setSearch] = useState("");
  return (
    <div className="w-80 max-w-full space-y-2">
      <div className="grid grid-cols-2 gap-2 p-1">
        <Field label="Field">
          <Select value={field} onChange={({ target }) => setField(target.value)}>
            {useDimensions(address.query).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        </Field>
        <Field label="Search">
          <Input type="search" value={search} onChange={({ target }) => setSearch(target.value)} />
        </Field>
      </div>
      <Values key={field} address={address} field={field} search={search} />
    </div>
  );
}

function Values({ address, field, search }: { address: Address; field: string; search: string }): ReactNode {
  const chosen = address.query.getAll(field);
  const { answer, problem } = useValues<{ values: ValueCount[] }>(address.query, {
    field,
    search,
    [field]: null,
    limit: "50",
  });
  if (problem) return <Problem>{problem}</Problem>;
  if (!answer?.values.length)
    return <p className="px-2 py-1.5 text-muted">{answer ? "No turn in this range has such a value." : "Loading…"}</p>;

  const toggle = (value: string): void =>
    address.change({
      [field]: chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value],
    });
  return (
    <div className="max-h-72 overflow-y-auto">
      {answer.values.map(({ value, turns }) => (
        <Choice
          key={value}
          chosen={chosen.includes(value ?? "")}
          onChoose={() => toggle(value ?? "")}
          aside={count(turns)}
        >
          <Name>{value}</Name>
        </Choice>
      ))}
    </div>
  );
}
