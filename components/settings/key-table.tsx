import type { ReactNode } from "react";
import { ApiForm } from "@/components/ui/api-form";
import { Card } from "@/components/ui/card";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import type { KeyListing } from "@/lib/auth/keyring";
import { ago, shortTime } from "@/lib/text/times";

const SHIPPERS_DROP = " Most shippers drop what is refused, so give them a new key first, or those turns are lost.";

function RevokeButton({ id, kind, name, role }: KeyListing): ReactNode {
  const [submit, confirm] =
    kind === "key"
      ? ["Revoke", `Revoke ${name}? Whatever uses it will be refused.${role === "read" ? "" : SHIPPERS_DROP}`]
      : ["End", "End this session? If it is yours, you will need another way in."];
  return (
    <ApiForm method="DELETE" path={`keys/${id}`} submit={submit} variant="danger" className="" confirm={confirm} />
  );
}

const COLUMNS: Column<KeyListing>[] = [
  { header: "Name", cell: ({ name }) => <Name>{name}</Name> },
  { header: "Role", cell: ({ role, service }) => (service ? `${role}, only ${service}` : role) },
  { header: "Made by", wide: true, cell: ({ made_by }) => (made_by ? <Name>{made_by}</Name> : "–") },
  { header: "Last used", cell: ({ last_used_at }) => (last_used_at ? ago(last_used_at, Date.now()) : "never") },
  { header: "Created (UTC)", wide: true, cell: ({ created_at }) => shortTime(created_at, "UTC") },
  {
    header: "Expires (UTC)",
    wide: true,
    cell: ({ expires_at }) => (expires_at ? shortTime(expires_at, "UTC") : "never"),
  },
  { header: "Action", numeric: true, cell: (key) => <RevokeButton {...key} /> },
];

export function KeyTable({ label, keys }: { label: string; keys: readonly KeyListing[] }): ReactNode {
  return <Table label={label} columns={COLUMNS} rows={keys} keyOf={({ id }) => id} />;
}

export function KeysLeftBehind({ keys }: { keys: readonly KeyListing[] }): ReactNode {
  return (
    keys.length > 0 && (
      <Card
        title="Keys that removed people made"
        note="They still work, and their makers may have copies. Replace each, then revoke it."
      >
        <KeyTable label="Keys to replace" keys={keys} />
      </Card>
    )
  );
}
