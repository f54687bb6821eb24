"use client";

import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Field, Input } from "@/components/ui/form";

export function PasswordForm(): ReactNode {
  return (
    <ApiForm
      method="PUT"
      path="account/password"
      submit="Change password"
      variant="primary"
      result={() => "Your password is changed."}
    >
      <Field label="Current password" className="w-56 max-sm:grow">
        <Input name="current" type="password" autoComplete="current-password" required />
      </Field>
      <Field label="New password" className="w-56 max-sm:grow">
        <Input name="password" type="password" autoComplete="new-password" required />
      </Field>
    </ApiForm>
  );
}
