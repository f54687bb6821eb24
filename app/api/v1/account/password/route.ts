import { accountsOf } from "@/lib/auth/accounts";
import { passwordChangeSchema } from "@/lib/auth/passwords";
import { limitSignIn } from "@/lib/auth/sign-in-limit";
import { badParameter, Failure } from "@/lib/failure";
import { readJson } from "@/lib/http/body";
import { route } from "@/lib/http/route";
import { SIGN_IN_PROBLEMS } from "@/lib/http/sign-in-form";

export const PUT = route("read", async ({ app, request, caller, changed }) => {
  const { current, password } = await readJson(request, passwordChangeSchema);
  if (!caller.userId) throw new Failure(400, "A key has no password.");
  const body = { currentPassword: current, newPassword: password, revokeOtherSessions: true };
  const cookies = await limitSignIn(app.settings, request, caller.name, async () => {
    const response = await (await accountsOf(app)).api.changePassword({
      body,
      headers: request.headers,
      asResponse: true,
    });
    return response.ok ? response.headers.getSetCookie() : undefined;
  });
  if (cookies === "limited") throw new Failure(429, SIGN_IN_PROBLEMS.limited);
  if (!cookies) throw badParameter("current", "is not your password");
  changed("Changed their password");
  return Response.json({ email: caller.name }, { headers: cookies.map((cookie) => ["set-cookie", cookie]) });
});
