import { requireOwnPage } from "@/lib/auth/authorize";
import { sessionCookie, sessionTokenOf } from "@/lib/auth/session-cookie";
import { seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";

export const POST = openRoute(async ({ app, request }) => {
  requireOwnPage(app, request.headers);
  await app.keyring.endSession(sessionTokenOf(request.headers) ?? "");
  return seeOther("/sign-in", sessionCookie(undefined, request));
});
