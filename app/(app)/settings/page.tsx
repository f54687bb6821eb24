import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PasswordForm } from "@/components/settings/password-form";
import { SettingsHeader } from "@/components/settings/settings-header";
import { Card } from "@/components/ui/card";
import { Facts } from "@/components/ui/facts";
import { TextLink } from "@/components/ui/link";
import { type PageProps, visit } from "@/components/view/visit";
import { listPeople } from "@/lib/auth/people";
import { may, ROLE_MEANINGS } from "@/lib/auth/roles";

export const metadata: Metadata = { title: "Account" };

export default async function Page(props: PageProps): Promise<ReactNode> {
  const { app, path, caller } = await visit("read", "/settings", props);
  const [person] = caller.userId ? await listPeople(app.settings, caller.userId) : [];
  return (
    <>
      <SettingsHeader path={path} />
      <Card title="You" note={!person && "This browser signed in with a key or the start-up link, not as a person."}>
        <Facts
          facts={[
            ["Name", person?.name ?? caller.name],
            person && ["Email", person.email],
            ["Role", `${caller.role}: ${ROLE_MEANINGS[caller.role]}`],
          ]}
        />
        {!person && may(caller, "admin") && (
          <p>
            <TextLink href="/settings/people">Invite yourself</TextLink> to get an account, so that your changes carry
            your name.
          </p>
        )}
      </Card>
      {person?.signs_in_with.includes("password") && (
        <Card title="Change your password" note="This signs you out everywhere else.">
          <PasswordForm />
        </Card>
      )}
    </>
  );
}
