import { signInWithPassword } from "@/lib/auth/browser-sessions";
import { limitSignIn } from "@/lib/auth/sign-in-limit";
import { localPath, seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";
import { backToSignIn, readForm } from "@/lib/http/sign-in-form";

export const POST = openRoute(async (call) => {
  const { app, request } = call;
  const { email = "", password = "", next } = await readForm(call);
  const account = email.trim().toLowerCase();
  const cookies = await limitSignIn(app.settings, request, account, () =>
    signInWithPassword(app, request.headers, account, password),
  );
  return Array.isArray(cookies) ? seeOther(localPath(next), cookies) : backToSignIn(cookies ?? "password", next);
});
