import type { Metadata } from "next";
import type { ReactNode } from "react";
import { NoticePage } from "@/components/shell/notice-page";
import { Button, buttonStyle } from "@/components/ui/button";
import { Code } from "@/components/ui/code";
import { Field, Input, Problem } from "@/components/ui/form";
import { KeptInput } from "@/components/ui/kept-input";
import { type PageProps, queryOf } from "@/components/view/visit";
import { localPath } from "@/lib/http/redirect";
import { SIGN_IN_PROBLEMS } from "@/lib/http/sign-in-form";
import { currentApp } from "@/lib/server/app";

export const metadata: Metadata = { title: "Sign in" };

function SignInForm({ way, next, children }: { way: string; next: string; children: ReactNode }): ReactNode {
  return (
    <form action={`/sign-in/${way}`} method="post" className="space-y-3">
      <input type="hidden" name="next" value={next} />
      {children}
      <Button type="submit" variant="primary" className="w-full">
        Sign in
      </Button>
    </form>
  );
}

export default async function SignIn(props: PageProps): Promise<ReactNode> {
  const query = await queryOf(props);
  const { settings, config } = currentApp();
  const next = localPath(query.get("next"));
  const error = query.get("error");
  const hasPeople = (await settings.user.count()) > 0;

  const keyForm = (
    <SignInForm way="key" next={next}>
      <Field label="Key">
        <Input name="key" type="password" autoComplete="off" required />
      </Field>
    </SignInForm>
  );
  return (
    <NoticePage title="Sign in">
      <Problem>{error && (new Map(Object.entries(SIGN_IN_PROBLEMS)).get(error) ?? SIGN_IN_PROBLEMS.provider)}</Problem>
      {config.oidc && (
        <a href={`/sign-in/oidc?${new URLSearchParams({ next })}`} className={buttonStyle("plain", "w-full")}>
          Continue with single sign-on
        </a>
      )}
      {hasPeople ? (
        <>
          <SignInForm way="password" next={next}>
            <Field label="Email">
              <KeptInput wasRefused={error !== null} name="email" type="email" autoComplete="username" required />
            </Field>
            <Field label="Password">
              <Input name="password" type="password" autoComplete="current-password" required />
            </Field>
          </SignInForm>
          <details open={error === "key" || error === "weak"} className="space-y-3 border-t pt-3">
            <summary className="text-muted">Use a key instead</summary>
            {keyForm}
          </details>
        </>
      ) : (
        <>
          {keyForm}
          <p className="text-muted text-xs leading-5">
            The admin key is <Code>TURNLOG_ADMIN_KEY</Code>, or the one printed at the first start. With no terminal, it
            was written to <Code>keys.txt</Code> in the data folder.
          </p>
        </>
      )}
    </NoticePage>
  );
}
