import type { Metadata } from "next";
import type { ReactNode } from "react";
import { KeysLeftBehind, KeyTable } from "@/components/settings/key-table";
import { RoleField } from "@/components/settings/role-field";
import { SecretForm } from "@/components/settings/secret-form";
import { SettingsHeader } from "@/components/settings/settings-header";
import { Card, Nothing } from "@/components/ui/card";
import { Field, Input } from "@/components/ui/form";
import { type PageProps, visit } from "@/components/view/visit";
import { keysLeftBehind } from "@/lib/auth/people";
import { KEY_ROLES } from "@/lib/auth/roles";

export const metadata: Metadata = { title: "Keys" };

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path } = await visit("admin", "/settings/keys", props);
  const { key: keys = [], session: sessions } = Object.groupBy(await app.keyring.listKeys(), ({ kind }) => kind);
  return (
    <>
      <SettingsHeader path={path} />
      <KeysLeftBehind keys={await keysLeftBehind(app.settings, keys)} />
      <Card title="New key">
        <SecretForm
          path="keys"
          submit="Create key"
          fields={{ secret: "key", name: "name" }}
          working={keys.map(({ name }) => name)}
          advice="Copy the key now. It is not shown again."
        >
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
        {keys.length > 0 ? <KeyTable label="All keys" keys={keys} /> : <Nothing>No key has been made here.</Nothing>}
      </Card>
      {sessions && (
        <Card title="Signed in with a start-up link" note="Each of these browsers is an admin, with no account.">
          <KeyTable label="Sessions of start-up links" keys={sessions} />
        </Card>
      )}
    </>
  );
}
