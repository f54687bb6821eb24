import { sessionCookie } from "@/lib/auth/session-cookie";
import { seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";

export const GET = openRoute(async ({ app, request, query }) => {
  const session = await app.keyring.useLink(query.get("token") ?? "");
  return session ? seeOther("/", sessionCookie(session, request)) : seeOther("/sign-in?problem=link");
});
