import { accountsOf } from "@/lib/auth/accounts";
import { sessionCookie } from "@/lib/auth/session-cookie";
import { openRoute } from "@/lib/http/route";

export const GET = openRoute(async ({ app, request }) => {
  const response = await (await accountsOf(app)).handler(request);
  response.headers.append("set-cookie", sessionCookie(undefined, app.config));
  return response;
});
