import type { Metadata } from "next";
import type { ReactNode } from "react";
import { NoticePage } from "@/components/shell/notice-page";
import { Button } from "@/components/ui/button";
import { Code } from "@/components/ui/code";
import { Field, Input, Problem } from "@/components/ui/form";

export const metadata: Metadata = { title: "Sign in" };

const PROBLEMS = new Map([
  ["unknown", "That key is not known."],
  ["weak", "That key may only send records. Use an admin or read key."],
  ["link", "That link has been used or has expired. Use a key, or restart Turnlog for a new link."],
]);

export default async function SignIn({
  searchParams,
}: {
  searchParams: Promise<Record<string, string>>;
}): Promise<ReactNode> {
  const { problem = "", next = "/" } = await searchParams;
  return (
    <NoticePage title="Sign in">
      <form action="/sign-in/key" method="post" className="space-y-4">
        <input type="hidden" name="next" value={next} />
        <Field label="Key">
          <Input name="key" type="password" autoComplete="current-password" required autoFocus />
        </Field>
        <Problem>{PROBLEMS.get(problem)}</Problem>
        <Button type="submit" variant="primary" className="w-full">
          Sign in
        </Button>
      </form>
      <p className="text-muted text-xs leading-5">
        The admin key is <Code>TURNLOG_ADMIN_KEY</Code>, or the one printed at the first start. With no terminal, it was
        written to <Code>keys.txt</Code> in the data folder.
      </p>
    </NoticePage>
  );
}
