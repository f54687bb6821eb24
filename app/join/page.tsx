import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { NoticePage } from "@/components/shell/notice-page";
import { Button, buttonStyle } from "@/components/ui/button";
import { Field, Input, Problem } from "@/components/ui/form";
import { KeptInput } from "@/components/ui/kept-input";
import { TextLink } from "@/components/ui/link";
import { type PageProps, queryOf } from "@/components/view/visit";
import { findInvitation } from "@/lib/auth/invitations";
import { LONGEST_PASSWORD, SHORTEST_PASSWORD } from "@/lib/auth/passwords";
import { currentApp } from "@/lib/server/app";

export const metadata: Metadata = { title: "Join" };

const FIELDS = ["name", "email", "password"];

export default async function Join(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props);
  const { settings, config } = currentApp();
  const token = query.get("token") ?? "";
  const invitation = await findInvitation(settings, token);
  if (!invitation) redirect("/sign-in?error=link");
  const { email, role } = invitation;
  const known = email && (await settings.user.findUnique({ where: { email } }));
  const faulty = FIELDS.find((field) => field === query.get("error"));

  return (
    <NoticePage
      title={
        known
          ? "Choose a new password"
          : email
            ? `Join as ${role === "admin" ? "an" : "a"} ${role}`
            : "Create the first admin account"
      }
    >
      {email && !known && config.oidc && (
        <a href="/sign-in/oidc" className={buttonStyle("plain", "w-full")}>
          Join with single sign-on
        </a>
      )}
      <form action="/join/accept" method="post" className="space-y-4">
        <input type="hidden" name="token" value={token} />
        <Field label="Name">
          <KeptInput
            wasRefused={faulty !== undefined}
            name="name"
            autoComplete="name"
            defaultValue={known ? known.name : ""}
            maxLength={100}
            required
          />
        </Field>
        <Field label="Email">
          <KeptInput
            wasRefused={faulty !== undefined}
            name="email"
            type="email"
            autoComplete="username"
            defaultValue={email ?? ""}
            readOnly={email !== null}
            required
          />
        </Field>
        <Field label="Password" hint={`At least ${SHORTEST_PASSWORD} characters.`}>
          <Input
            name="password"
            type="password"
            autoComplete="new-password"
            minLength={SHORTEST_PASSWORD}
            maxLength={LONGEST_PASSWORD}
            required
          />
        </Field>
        <Problem>{faulty && `That ${faulty} cannot be used.`}</Problem>
        <Button type="submit" variant="primary" className="w-full">
          {known ? "Set the password" : "Create the account"}
        </Button>
      </form>
      {email === null && (
        <p className="text-muted">
          This browser is signed in already, so you can also <TextLink href="/">skip this for now</TextLink>.
        </p>
      )}
    </NoticePage>
  );
}
