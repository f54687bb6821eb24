import type { Metadata } from "next";
import type { ReactNode } from "react";
import { KeysLeftBehind } from "@/components/settings/key-table";
import { RoleField } from "@/components/settings/role-field";
import { SecretForm } from "@/components/settings/secret-form";
import { SettingsHeader } from "@/components/settings/settings-header";
import { ApiForm } from "@/components/ui/api-form";
import { Card, Nothing } from "@/components/ui/card";
import { Field, Input, Select } from "@/components/ui/form";
import { Name } from "@/components/ui/name";
import { type Column, Table } from "@/components/ui/table";
import { type PageProps, visit } from "@/components/view/visit";
import { type Invitation, listInvitations } from "@/lib/auth/invitations";
import { keysLeftBehind, listPeople, type Person } from "@/lib/auth/people";
import { PERSON_ROLES } from "@/lib/auth/roles";
import { listed } from "@/lib/text/figures";
import { shortTime } from "@/lib/text/times";

export const metadata: Metadata = { title: "People" };

function RoleForm({ id, email, role }: Person): ReactNode {
  return (
    <ApiForm key={role} method="PATCH" path={`people/${id}`} submit="Save" className="flex gap-2 max-sm:flex-col">
      <span className="w-24 sm:w-28">
        <Select name="role" defaultValue={role} aria-label={`Role of ${email}`}>
          {PERSON_ROLES.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </Select>
      </span>
    </ApiForm>
  );
}

function personColumns(ownId: string | undefined): Column<Person>[] {
  return [
    { header: "Name", wide: true, cell: ({ name }) => <Name>{name}</Name> },
    { header: "Email", cell: ({ email }) => <span className="wrap-anywhere">{email}</span> },
    {
      header: "Signs in with",
      wide: true,
      cell: (person) => listed(person.signs_in_with.map((way) => (way === "oidc" ? "single sign-on" : way))),
    },
    { header: "Role", cell: (person) => (person.id === ownId ? `${person.role} (you)` : <RoleForm {...person} />) },
    {
      header: "Action",
      numeric: true,
      cell: ({ id, email }) =>
        id !== ownId && (
          <ApiForm
            method="DELETE"
            path={`people/${id}`}
            submit="Remove"
            variant="danger"
            className=""
            confirm={`Remove ${email}? Links that they made are withdrawn. Any keys that they made are listed for you to revoke.`}
          />
        ),
    },
  ];
}

const INVITATION_COLUMNS: Column<Invitation>[] = [
  { header: "Email", cell: ({ email }) => <span className="wrap-anywhere">{email}</span> },
  { header: "Role", cell: ({ role }) => role },
  { header: "Made by", wide: true, cell: ({ made_by }) => (made_by ? <Name>{made_by}</Name> : "–") },
  { header: "Expires (UTC)", wide: true, cell: ({ expires_at }) => shortTime(expires_at, "UTC") },
  {
    header: "Action",
    numeric: true,
    cell: ({ id }) => (
      <ApiForm method="DELETE" path={`invitations/${id}`} submit="Withdraw" variant="danger" className="" />
    ),
  },
];

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path, caller } = await visit("admin", "/settings/people", props);
  const [people, invitations] = await Promise.all([listPeople(app.settings), listInvitations(app.settings)]);
  const domains = app.config.oidc?.domains ?? [];
  return (
    <>
      <SettingsHeader path={path} />
      <KeysLeftBehind keys={await keysLeftBehind(app.settings, await app.keyring.listKeys())} />
      <Card
        title="Invite someone"
        note="For someone who already has an account, the link sets a new password, and their role stays."
      >
        <SecretForm
          path="invitations"
          submit="Make a link"
          fields={{ secret: "url", name: "email" }}
          working={invitations.flatMap(({ email }) => email ?? [])}
          advice="Send them this link. It works once, for 7 days, and is not shown again."
        >
          <Field label="Email" className="grow basis-48">
            <Input name="email" type="email" required />
          </Field>
          <RoleField roles={PERSON_ROLES} />
        </SecretForm>
        {invitations.length > 0 && (
          <Table label="Open invitations" columns={INVITATION_COLUMNS} rows={invitations} keyOf={({ id }) => id} />
        )}
      </Card>
      <Card
        title="People"
        note={
          domains.length > 0 &&
          `Anyone at ${listed(domains)} may join as a viewer through single sign-on, unless they were removed.`
        }
      >
        {people.length > 0 ? (
          <Table label="All people" columns={personColumns(caller.userId)} rows={people} keyOf={({ id }) => id} />
        ) : (
          <Nothing>Nobody has an account yet.</Nothing>
        )}
      </Card>
    </>
  );
}
