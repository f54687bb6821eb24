"use client";

import { type ReactNode, useState } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Field, Input } from "@/components/ui/form";

export function PasswordForm(): ReactNode {
  const [changed, setChanged] = useState(false);
  return (
    <>
      <ApiForm
        method="PUT"
        path="account/password"
        submit="Change password"
        variant="primary"
        onDone={() => setChanged(true)}
      >
        <Field label="Current password" className="w-56 max-sm:grow">
          <Input name="current" type="password" autoComplete="current-password" required />
        </Field>
        <Field label="New password" className="w-56 max-sm:grow">
          <Input name="password" type="password" autoComplete="new-password" required />
        </Field>
      </ApiForm>
      {changed && <p role="status">Your password is changed.</p>}
    </>
  );
}
