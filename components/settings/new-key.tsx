"use client";

import { type ReactNode, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { CodeBlock } from "@/components/ui/code";
import { Field, Input, Select } from "@/components/ui/form";

export function NewKey(): ReactNode {
  const [made, setMade] = useState<{ name: string; key: string }>();
  return (
    <>
      <ApiForm method="POST" path="keys" submit="Create key" variant="primary" onDone={setMade}>
        <Field label="Name" className="grow basis-48">
          <Input name="name" required maxLength={100} placeholder="Vector in production" />
        </Field>
        <Field label="Role" className="max-sm:grow">
          <Select name="role">
            <option value="ingest">ingest: sends records</option>
            <option value="read">read: sees pages and figures</option>
            <option value="admin">admin: does anything</option>
          </Select>
        </Field>
      </ApiForm>
      {made && (
        <div role="status" className="space-y-2">
          <p>Copy the key for {made.name} now. It is not shown again.</p>
          <CodeBlock text={made.key} />
        </div>
      )}
    </>
  );
}
