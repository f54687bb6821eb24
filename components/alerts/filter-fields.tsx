"use client";

import { type ReactNode, useId } from "react";
import { Field, Input, Select } from "@/components/ui/form";
import type { ChannelFilter } from "@/lib/alerts/channels";
import { writeNames } from "@/lib/alerts/name-list";

/** The values that turns of the last week have. */
export type KnownNames = Record<"env" | "service", string[]>;

const LABELS = { env: "Environments", service: "Services" };

export function FilterFields({ known, filter }: { known: KnownNames; filter?: ChannelFilter }): ReactNode {
  const id = useId();
  return (
    <>
      {(["env", "service"] as const).map((field) => (
        <Field key={field} label={LABELS[field]}>
          <Input
            name={field}
            list={id + field}
            defaultValue={writeNames(filter?.[field] ?? [])}
            placeholder="All, or names with commas"
            autoComplete="off"
          />
          <datalist id={id + field}>
            {known[field].map((name) => (
              <option key={name} value={writeNames([name])} label={name ? undefined : `No ${field}`} />
            ))}
          </datalist>
        </Field>
      ))}
      <Field label="Severity">
        <Select name="severity" defaultValue={filter?.severity}>
          <option value="warning">Warning and critical</option>
          <option value="critical">Critical only</option>
        </Select>
      </Field>
    </>
  );
}
