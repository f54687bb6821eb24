import type { ReactNode } from "react";
import { Field, Select } from "@/components/ui/form";
import { ROLE_MEANINGS, type Role } from "@/lib/auth/roles";

export function RoleField({ roles }: { roles: readonly Role[] }): ReactNode {
  return (
    <Field label="Role" className="max-sm:grow">
      <Select name="role">
        {roles.map((role) => (
          <option key={role} value={role}>
            {role}: {ROLE_MEANINGS[role]}
          </option>
        ))}
      </Select>
    </Field>
  );
}
