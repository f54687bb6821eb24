import type { Metadata } from "next";
import type { ReactNode } from "react";
import { RoleField } from "@/components/settings/role-field";
import { SecretForm } from "@/components/settings/secret-form";
import { SettingsHeader } from "@/components/settings/settings-header";
import { ApiForm } from "@/components/ui/api-form";
import { Card, Nothing } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/form";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { type PageProps, visit } from "@/components/view/visit";
import type { KeyListing } from "@/lib/auth/keyring";
import { KEY_ROLES } from "@/lib/auth/roles";
import { ago, shortTime } from "@/lib/text/times";

export const metadata: Metadata = { title: "Keys" };

const SHIPPERS_DROP = " Most shippers drop what is refused, so give them a new key first, or those turns are lost.";

const COLUMNS: Column<KeyListing>[] = [
  { header: "Name", cell: ({ name }) => <Name>{name}</Name> },
  { header: "Role", cell: ({ role, service }) => (service ? `${role}, only ${service}` : role) },
  { header: "Last used", cell: ({ last_used_at }) => (last_used_at ? ago(last_used_at, Date.now()) : "never") },
  { header: "Created (UTC)", wide: true, cell: ({ created_at }) => shortTime(created_at, "UTC") },
  {
    header: "Expires (UTC)",
    wide: true,
    cell: ({ expires_at }) => (expires_at ? shortTime(expires_at, "UTC") : "never"),
  },
  {
    header: "Action",
    numeric: true,
    cell: ({ id, name, role }) => (
      <ApiForm
        method="DELETE"
        path={`keys/${id}`}
        submit="Revoke"
        variant="danger"
        className=""
        confirm={`Revoke ${name}? Whatever uses it will be refused.${role === "ingest" || role === "admin" ? SHIPPERS_DROP : ""}`}
      />
    ),
  },
];

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path } = await visit("admin", "/settings/keys", props);
  const keys = await app.keyring.listKeys();
  return (
    <>
      <SettingsHeader path={path} />
      <Card title="New key">
        <SecretForm path="keys" submit="Create key" field="key" advice="Copy the key now. It is not shown again.">
          <Field label="Name" className="grow basis-48">
            <Input name="name" required maxLength={100} placeholder="Vector in production" />
          </Field>
          <RoleField roles={KEY_ROLES} />
          <Field label="Only for the service" className="w-44 max-sm:grow">
            <Input name="service" placeholder="any" />
          </Field>
        </SecretForm>
      </Card>
      <Card title="Keys" note="Only a hash of each is stored. Keys set in the environment are not listed.">
        {keys.length > 0 ? (
          <Table label="All keys" columns={COLUMNS} rows={keys} keyOf={({ id }) => id} />
        ) : (
          <Nothing>No key has been made here.</Nothing>
        )}
      </Card>
    </>
  );
}
