import { z } from "zod";
import { signInWithPassword } from "@/lib/auth/browser-sessions";
import { emailSchema, findInvitation } from "@/lib/auth/invitations";
import { passwordSchema } from "@/lib/auth/passwords";
import { join } from "@/lib/auth/people";
import { seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";
import { backToSignIn, readForm } from "@/lib/http/sign-in-form";
import { recordChange } from "@/lib/settings/changes";

const NEWCOMER = z.object({ name: z.string().trim().min(1).max(100), email: emailSchema, password: passwordSchema });

export const POST = openRoute(async (call) => {
  const { app, request } = call;
  const { token = "", ...form } = await readForm(call);
  const invitation = await findInvitation(app.settings, token);
  if (!invitation) return backToSignIn("link");
  const { data: person, error } = NEWCOMER.safeParse({ ...form, email: invitation.email ?? form.email });
  if (error) return seeOther(`/join?${new URLSearchParams({ token, error: String(error.issues[0]?.path[0]) })}`);
  if (!(await join(app.settings, invitation, person))) return backToSignIn("link");
  await recordChange(app.settings, person.email, "Accepted an invitation and set a password");
  return seeOther("/", await signInWithPassword(app, request.headers, person.email, person.password));
});
