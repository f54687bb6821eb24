import type { Metadata } from "next";
import type { ReactNode } from "react";
import { NewKey } from "@/components/settings/new-key";
import { SettingsHeader } from "@/components/settings/settings-header";
import { ApiForm } from "@/components/ui/api-form";
import { Card, Nothing } from "@/components/ui/card";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { type PageProps, visit } from "@/components/view/visit";
import type { KeyListing } from "@/lib/auth/keyring";
import { shortTime } from "@/lib/text/times";

export const metadata: Metadata = { title: "Keys" };

const COLUMNS: Column<KeyListing>[] = [
  { header: "Name", cell: ({ name }) => <Name>{name}</Name> },
  { header: "Role", cell: ({ role }) => role },
  { header: "Created (UTC)", wide: true, cell: ({ created_at }) => shortTime(created_at, "UTC") },
  {
    header: "Expires (UTC)",
    wide: true,
    cell: ({ expires_at }) => (expires_at ? shortTime(expires_at, "UTC") : "never"),
  },
  {
    header: "Action",
    numeric: true,
    cell: ({ id, name }) => (
      <ApiForm
        method="DELETE"
        path={`keys/${id}`}
        submit="Revoke"
        variant="danger"
        className=""
        confirm={`Revoke ${name}? Whatever uses it will be refused.`}
      />
    ),
  },
];

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path } = await visit("admin", "/settings", props);
  const keys = await app.keyring.listKeys();
  return (
    <>
      <SettingsHeader path={path} />
      <Card title="New key">
        <NewKey />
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
