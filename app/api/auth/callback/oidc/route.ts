import { singleSignOn } from "@/lib/auth/accounts";
import { sessionCookie } from "@/lib/auth/session-cookie";
import { openRoute } from "@/lib/http/route";
import { backToSignIn } from "@/lib/http/sign-in-form";

// Of better-auth's own routes, this is the only one that is served.
export const GET = openRoute(async ({ app, request }) => {
  const response = await (await singleSignOn(app))?.handler(request);
  if (!response) return backToSignIn("provider");
  response.headers.append("set-cookie", sessionCookie(undefined, app.config));
  return response;
});
