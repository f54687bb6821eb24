import { requireOwnPage } from "@/lib/auth/authorize";
import { signOut } from "@/lib/auth/browser-sessions";
import { seeOther } from "@/lib/http/redirect";
import { openRoute } from "@/lib/http/route";

export const POST = openRoute(async ({ app, request }) => {
  requireOwnPage(app, request.headers);
  return seeOther("/sign-in", await signOut(app, request.headers));
});
