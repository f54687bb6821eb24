"use client";

import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { CodeBlock } from "@/components/ui/code";
import { Field, Input, Select } from "@/components/ui/form";

const DAYS = [1, 7, 30, 90];

interface NewShareProps {
  id: string;
  revision: number;
  /** The ids of the links that still work. */
  working: readonly string[];
}

export function NewShare({ id, revision, working }: NewShareProps): ReactNode {
  const show = (made: { id: string; url: string }): ReactNode =>
    working.includes(made.id) && (
      <>
        <p>Copy the link now. It will not be shown again.</p>
        <CodeBlock text={made.url} />
      </>
    );
  return (
    <ApiForm method="POST" path={`incidents/${id}/shares`} body={{ revision }} submit="Make a link" result={show}>
      <Field label="For (optional)" className="w-56">
        <Input name="label" maxLength={100} placeholder="Who will get it" />
      </Field>
      <Field label="Expires in">
        <Select name="expires_in" defaultValue="7d">
          {DAYS.map((days) => (
            <option key={days} value={`${days}d`}>
              {days === 1 ? "1 day" : `${days} days`}
            </option>
          ))}
        </Select>
      </Field>
    </ApiForm>
  );
}
