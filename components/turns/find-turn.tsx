"use client";

import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { Input, Select } from "@/components/ui/form";
import { Progress } from "@/components/ui/progress";
import { useAddress } from "@/components/view/use-address";

/** Looks turns up by one of their ids. */
export function FindTurn({ fields }: { fields: readonly string[] }): ReactNode {
  const { change, pending } = useAddress();
  const find = (form: FormData): void =>
    change({
      ...Object.fromEntries(fields.map((field) => [field, null])),
      [String(form.get("field"))]: String(form.get("value")).trim(),
    });
  return (
    <form action={find} className="grid grid-cols-[7rem_minmax(0,12rem)_auto] gap-2">
      <Select name="field" aria-label="Kind of id">
        {fields.map((field) => (
          <option key={field}>{field}</option>
        ))}
      </Select>
      <Input name="value" aria-label="Id to find" placeholder="Paste an id" required />
      <Button type="submit">Find</Button>
      <Progress pending={pending} />
    </form>
  );
}
